// Runs the examples of every page, in a folder that has the package and a copy of examples/.
//
// - A js block is a program, or continues the one before if it imports nothing.
//   A line `expression; // → value` asserts that value.
// - A json block with "nodes" is a model, and one with "op" a request. Both must succeed.
// - A console block has `$ npx limid` commands and their output, in which times may differ.
//   It runs after the page's programs, so it may read what they write.

import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { solve } from "limid";
import { codeBlocks, command, pages, programsOf, root, run, scratch } from "./support.js";

const cwd = scratch();
mkdirSync(join(cwd, "node_modules"));
symlinkSync(root, join(cwd, "node_modules/limid"));
cpSync(join(root, "examples"), join(cwd, "examples"), { recursive: true });
writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');

function runProgram(code) {
  const asserted = code.replace(
    /^(\s*)(?:console\.log\((.*)\)|(.*)); *\/\/ → (.*)$/gm,
    "$1assertIncludes([$2$3], [$4]);",
  );
  const support = JSON.stringify(new URL("support.js", import.meta.url));
  run(process.execPath, ["--input-type=module", "-e", `import { assertIncludes } from ${support};\n${asserted}`], {
    cwd,
  });
}

function runSession(session) {
  const steady = (text) => text.replace(/[\d.]+ ms/g, "ms").trim();
  for (const exchange of session.split(/^\$ /m).slice(1)) {
    const [line, ...output] = exchange.split("\n");
    const printed = run("sh", ["-c", line.replaceAll("npx limid", '"$0"'), command], { cwd });
    assert.equal(steady(printed), steady(output.join("\n")));
  }
}

test("the docs give the Go release that go.mod asks for", () => {
  const text = (file) => readFileSync(join(root, file), "utf8");
  const [, release] = /^go (\S+)$/m.exec(text("go.mod"));
  for (const page of ["README.md", "docs/hosts.md"]) {
    assert.equal(/`limid\/core`[^.]*?Go (\d+\.\d+)/.exec(text(page))?.[1], release, page);
  }
});

test("every link and picture leads to a file, and to one of its headings", () => {
  const proseOf = (file) => readFileSync(join(root, file), "utf8").replace(/```.*?```/gs, "");
  const anchorsOf = (file) =>
    [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...new Set([...pages, "CHANGELOG.md", "CONTRIBUTING.md"])].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return existsSync(join(root, file)) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  assert.deepEqual(broken, []);
});

for (const page of pages) {
  const sessions = [];
  for (const [index, { language, code }] of codeBlocks(page).entries()) {
    const name = `${page}, block ${index + 1}`;
    if (language === "console") sessions.push({ name, code });
    else if (language === "json" && code.includes('"nodes"')) {
      test(name, async () => {
        const { op, model = JSON.parse(code), options } = JSON.parse(code);
        assert.ok(Number.isFinite((await solve(model, op && options)).expectedUtility));
      });
    }
  }
  for (const { name, code } of programsOf(page)) test(name, () => runProgram(code));
  for (const { name, code } of sessions) test(name, () => runSession(code));
}
