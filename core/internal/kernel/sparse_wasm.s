#include "go_asm.h"
#include "textflag.h"
#include "macros_wasm.h"

// R0-R2 walk out, base and rows, of which R6 are left. R4 and R5 walk a row's columns and values, of which R7 are left.
// R3 is x, and R8-R10 are the matrix's arrays.
#define ADD_ENTRY(sum, k) \
	Get sum; F64Load (8*k)(R5); AT(R3); I32Load (4*k)(R4); I32Const $3; I32Shl; I32Add; F64Load $0; F64Mul; F64Add; Set sum
#define OFFSET(array, shift) Get array; Get R11; I64Const $shift; I64Shl; I64Add

TEXT ·product(SB), NOSPLIT, $0-104
	MOVD m+0(FP), R0
	MOVD Matrix_Starts(R0), R8; MOVD Matrix_Columns(R0), R9; MOVD Matrix_Values(R0), R10
	MOVD out_base+8(FP), R0
	MOVD base_base+32(FP), R1
	MOVD rows_base+56(FP), R2
	MOVD rows_len+64(FP), R6
	MOVD x_base+80(FP), R3
	Loop
		I64Load32U (R2); Set R11
		OFFSET(R8, 2); Set R12
		I64Load32U (R12); Set R11
		I64Load32U 4(R12); Get R11; I64Sub; Set R7
		OFFSET(R9, 2); Set R4
		OFFSET(R10, 3); Set R5
		F64Load (R1); Set F16
		F64Const $0.0; Set F17
		AT_LEAST(R7, 4); If; Loop
			ADD_ENTRY(F16, 0); ADD_ENTRY(F17, 1); ADD_ENTRY(F16, 2); ADD_ENTRY(F17, 3)
			ADVANCE(R4, 16); ADVANCE(R5, 32); ADVANCE(R7, -4)
			AT_LEAST(R7, 4); BrIf $0
		End; End
		AT_LEAST(R7, 2); If
			ADD_ENTRY(F16, 0); ADD_ENTRY(F17, 1)
			ADVANCE(R4, 8); ADVANCE(R5, 16); ADVANCE(R7, -2)
		End
		AT_LEAST(R7, 1); If
			ADD_ENTRY(F16, 0)
		End
		AT(R0); Get F16; Get F17; F64Add; F64Store $0
		ADVANCE(R0, 8); ADVANCE(R1, 8); ADVANCE(R2, 4)
		COUNT_DOWN(R6, 1); BrIf $0
	End
	RET

// R1 walks the entries, of which R7 are left. Each adds to a cell of R0, which R3 points at, from one of R2.
#define THROUGH_ENTRIES(out, in) \
	MOVD entries_base+24(FP), R1; MOVD entries_len+32(FP), R7; \
	Loop; \
		Get R0; I64Load32U out(R1); I64Const $3; I64Shl; I64Add; Set R3; \
		AT(R3); F64Load (R3); \
		F64Load Entry_P(R1); AT(R2); I32Load in(R1); I32Const $3; I32Shl; I32Add; F64Load $0; F64Mul; \
		F64Add; F64Store $0; \
		ADVANCE(R1, Entry__size); \
		COUNT_DOWN(R7, 1); BrIf $0; \
	End; \
	RET

TEXT ·forward(SB), NOSPLIT, $0-72
	MOVD columns_base+0(FP), R0
	MOVD rows_base+48(FP), R2
	THROUGH_ENTRIES(Entry_To, Entry_From)

TEXT ·backward(SB), NOSPLIT, $0-72
	MOVD rows_base+0(FP), R0
	MOVD columns_base+48(FP), R2
	THROUGH_ENTRIES(Entry_From, Entry_To)
