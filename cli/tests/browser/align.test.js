// Setting lines side by side needs no browser.
import assert from "node:assert/strict";
import { test } from "node:test";

import { align } from "../../templates/script/align.js";

function numbered(texts) {
  return texts.map((text, position) => [position + 1, text]);
}

function shown(side) {
  return side?.pieces.map(({ text, isChanged }) => (isChanged ? `[${text}]` : text)).join("");
}

test("a line stands beside its new version, past an inserted one", () => {
  const pairs = align(numbered(["open(path, mode)", "gone"]), numbered(["// Why.", "open(path, read only)"]));
  assert.deepEqual(
    pairs.map((pair) => [shown(pair.old), shown(pair.new)]),
    [
      [undefined, "// Why."],
      ["open(path, [mode])", "open(path, [read only])"],
      ["gone", undefined],
    ],
  );
});

test("whatever the lines, each is shown once, whole and in order", () => {
  let seed = 1;
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const words = ["a", "bb", "重", "😀", " ", "(", "word ", "…"];
  const someLines = () => numbered(Array.from({ length: random(6) }, () => Array.from({ length: random(8) }, () => words[random(words.length)]).join("")));
  for (let round = 0; round < 500; round++) {
    const sides = { old: someLines(), new: someLines() };
    const pairs = align(sides.old, sides.new);
    for (const [name, lines] of Object.entries(sides)) {
      const found = pairs.flatMap((pair) => pair[name] ?? []);
      assert.deepEqual(found.map(({ number, pieces }) => [number, pieces.map(({ text }) => text).join("")]), lines);
    }
  }
});
