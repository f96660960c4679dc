#include "go_asm.h"
#include "textflag.h"
#include "macros_wasm.h"

// R0 is the registers, and R1 walks the code up to R2. R3 is the result, R4 and R5 are the factors, and R7 counts the products left.
#define REGISTER(offset, r) Get R0; I64Load32U offset(R1); I64Const $7; I64Shl; I64Add; Set r
#define FACTORS REGISTER(0, R4); REGISTER(4, R5); ADVANCE(R1, 8)
#define EACH_PAIR(op) op(0, V0); op(16, V1); op(32, V2); op(48, V3); op(64, V4); op(80, V5); op(96, V6); op(112, V7)
#define BEGIN(offset, sum) V128Load offset(R4); V128Load offset(R5); F64x2Mul; Set sum
#define ADD(offset, sum) Get sum; V128Load offset(R4); V128Load offset(R5); F64x2Mul; F64x2Add; Set sum
#define STORE(offset, sum) AT(R3); Get sum; STORE_VECTOR(offset)

TEXT ·sumProducts(SB), NOSPLIT, $0-48
	MOVD registers_base+0(FP), R0
	MOVD code_base+24(FP), R1
	MOVD code_len+32(FP), R2
	Get R1; Get R2; I64Const $2; I64Shl; I64Add; Set R2
	Loop
		REGISTER(0, R3)
		I64Load32U 4(R1); Set R7
		ADVANCE(R1, 8)
		FACTORS; EACH_PAIR(BEGIN)
		COUNT_DOWN(R7, 1); If; Loop
			FACTORS; EACH_PAIR(ADD)
			COUNT_DOWN(R7, 1); BrIf $0
		End; End
		EACH_PAIR(STORE)
		Get R1; Get R2; I64LtU; BrIf $0
	End
	RET
