// Spelling a figure needs no browser.
import assert from "node:assert/strict";
import { test } from "node:test";

import { dollars } from "../../templates/script/words.js";

test("only a cost of nothing is shown as nothing", () => {
  assert.deepEqual([0, 0.004, 0.006, 1234.5].map(dollars), ["$0.00", "<$0.01", "$0.01", "$1,234.50"]);
});
