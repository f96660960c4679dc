import assert from "node:assert/strict";
import { test } from "node:test";
import { button, isOnScreen, open, PHONE, settledValue } from "./demo-site.js";
import { isFirefox, needsBrowser } from "./support.js";

const link = (walls, goal, steps = 2, noise = "noisy") =>
  `#walls=${walls}&goal=${goal}&steps=${steps}&moves=${noise}&sensors=${noise}`;
const cell = (page, column, row) => page.getByRole("button", { name: `at column ${column}, row ${row}` });
const hash = (page) => page.evaluate("location.hash");
const walls = (page) =>
  page.$$eval(".cell", (cells) => cells.map(({ ariaPressed }) => Number(ariaPressed === "true")).join(""));

async function middle(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** One jump of the mouse, as in a fast stroke. */
async function drag(page, from, to) {
  await page.mouse.move(...(await middle(from)));
  await page.mouse.down();
  await page.mouse.move(...(await middle(to)));
  await page.mouse.up();
}

const ARROWS = { north: "↑", east: "→", south: "↓", west: "←", stay: "•" };

/** Plays some runs at once. Gives the story of each step, and the move that is marked in the plan. */
const playRuns = (page, count) =>
  page.evaluate((runs) => {
    const [play, time, story] = ["#play", "#time", "#story"].map((id) => document.querySelector(id));
    const goTo = (step) => Object.assign(time, { value: step }).dispatchEvent(new Event("input"));
    return Array.from({ length: runs }).flatMap(() => {
      goTo(time.max);
      play.click();
      return Array.from({ length: Number(time.max) }, (_, step) => {
        goTo(step);
        return { step, story: story.textContent, marked: document.querySelector("#policy .taken .made").textContent };
      });
    });
  }, count);

/** The page works the heat out from the plan, so this checks the plan shown against the solver's figure. */
async function assertHeatIs(page, value, slack = 0.51) {
  const heat = await page.getAttribute(".goal", "data-chance");
  assert.ok(Math.abs(Number.parseFloat(heat) - Number.parseFloat(value)) <= slack, `${heat} beside ${value}`);
}

test("editing the maze changes the value, the address holds it, and the agent plays", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "");
  assert.equal(await settledValue(page), "84.02%");

  const whileSolving = await cell(page, 4, 5).evaluate((wall) => {
    wall.click();
    return [document.querySelector("#value").textContent, document.querySelector("#policy").ariaBusy];
  });
  assert.deepEqual(whileSolving, ["–", "true"]);
  await page.getByLabel("Steps:").fill("4");
  const edited = await settledValue(page);
  assert.ok(Number.parseFloat(edited) < 80, edited);
  await page.reload();
  assert.equal(await settledValue(page), edited);
  assert.equal(await cell(page, 4, 5).getAttribute("aria-pressed"), "true");

  await button(page, "Play").click();
  await page.waitForSelector("#policy .taken");
  assert.ok(await page.isVisible("#agent"));
  await page.getByText(/It ended on the goal|It missed/).waitFor();
  await assertHeatIs(page, edited);
  assert.deepEqual(errors, []);
});

test("a run begun on the first plan gives way to the final plan", needsBrowser, async (t) => {
  const playAtOnce = () =>
    new MutationObserver((_, observer) => {
      if (!document.querySelector("#policy td")) return;
      observer.disconnect();
      window.firstValue = document.querySelector("#value").textContent;
      document.querySelector("#play").click();
    }).observe(document, { subtree: true, childList: true });
  const { page } = await open(t, link("1000001-0010100-1010101-0010100-1000001", "3,2", 10), {
    prepare: (page) => page.addInitScript(playAtOnce),
  });
  const value = await settledValue(page);
  assert.ok(Number.parseFloat(value) - Number.parseFloat(await page.evaluate("firstValue")) > 1.1);
  await page.fill("#time", "10");
  await assertHeatIs(page, value);
});

test("a drawn maze comes back by undo, by Back and by the link to the page", needsBrowser, async (t) => {
  const { page } = await open(t, link("00000-00000-00000", "0,0"));
  assert.ok(await button(page, "Undo").isDisabled());
  await drag(page, cell(page, 1, 2), cell(page, 5, 2));
  const drawn = "000001111100000";
  assert.equal(await walls(page), drawn);
  const shows = (count) =>
    page.waitForFunction((count) => document.querySelectorAll('.cell[aria-pressed="true"]').length === count, count);

  for (const goBack of [
    () => button(page, "Undo").click(),
    () => page.goBack(),
    () => page.keyboard.press("Control+z"),
  ]) {
    await button(page, "Maze 1").click();
    await page.reload();
    await goBack();
    await shows(5);
    assert.equal(await walls(page), drawn);
  }
  await button(page, "Undo").click();
  await shows(0);
  await button(page, "Redo").click();
  await shows(5);
  await page.getByRole("link", { name: "Your model" }).click();
  await page.getByRole("link", { name: "Maze" }).click();
  await shows(5);
});

test("the goal passes over walls and leaves them, and a refused click says why", needsBrowser, async (t) => {
  const { page } = await open(t, link("01010-00000", "0,0"));
  await drag(page, cell(page, 1, 1), cell(page, 5, 1));
  assert.equal(await hash(page), link("01010-00000", "4,0"));
  await cell(page, 5, 1).press("Space");
  assert.match(await page.textContent("#notice"), /goal cannot be a wall/);
  await button(page, "Play").click();
  assert.ok(await page.isHidden("#notice"));
  await page.getByText("Moves the goal").click();
  await drag(page, cell(page, 5, 1), cell(page, 1, 1));
  await cell(page, 2, 1).click();
  assert.match(await page.textContent("#notice"), /cannot stand on a wall/);
  assert.equal(await hash(page), link("01010-00000", "0,0"));
});

test(
  "Maze 2 shows where the agent never starts, and an edit taken back restores its value",
  needsBrowser,
  async (t) => {
    const { page } = await open(t, "");
    await button(page, "Maze 2").click();
    const address = await hash(page);
    await cell(page, 2, 1).click();
    await cell(page, 2, 1).click();
    await cell(page, 2, 1).press("g");
    await cell(page, 4, 3).press("g");
    assert.equal(await hash(page), address);
    assert.equal(await settledValue(page), "68.42%");
    assert.match(await cell(page, 7, 4).getAttribute("class"), /away/);
    assert.ok(await page.isVisible("#away"));
  },
);

test("a link that is cut short anywhere, or damaged, gets a message", needsBrowser, async (t) => {
  const whole = "#walls=000-010&goal=0,0&away=2,1&steps=12&moves=perfect&sensors=perfect";
  const { page, errors } = await open(t, `${whole}.`);
  assert.match(await page.textContent("#notice"), /cut short or damaged, so this is Maze 1/);
  const cuts = Array.from({ length: whole.length - 2 }, (_, i) => whole.slice(0, i + 2));
  const accepted = await page.evaluate(
    (links) =>
      links.filter((link) => {
        location.hash = link;
        return document.querySelector("#notice").hidden;
      }),
    [...cuts, "#walls=<b>&goal=9", whole, whole.replace("goal=0,0", "goal=1,1"), whole.replace("2,1", "9,9")],
  );
  assert.deepEqual(accepted, [whole]);
  assert.deepEqual(errors, []);
});

test("the maze works by keyboard, and fits a phone", needsBrowser, async (t) => {
  const { page, errors } = await open(t, link("000-000-000-000-000", "0,0"), PHONE);
  await cell(page, 1, 1).focus();
  for (const key of ["ArrowRight", "Space", "ArrowDown", "g"]) await page.keyboard.press(key);
  assert.equal(await hash(page), link("010-000-000-000-000", "1,1"));
  await settledValue(page);
  assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= 360);
  assert.ok(await isOnScreen(page.locator("#status")));

  await cell(page, 1, 1).focus();
  for (let row = 2; row <= 5; row++) {
    await page.keyboard.press("ArrowDown");
    assert.ok(await isOnScreen(cell(page, 1, row)), `row ${row}`);
  }
  assert.deepEqual(errors, []);
});

const needsTouch = isFirefox ? { skip: "Playwright sends no touches to Firefox" } : needsBrowser;

test("a tap paints a wall, and a swipe scrolls", needsTouch, async (t) => {
  const { page, errors } = await open(t, link("000-000-000-000-000", "0,0"), PHONE);
  await cell(page, 3, 1).tap();
  const drawn = link("001-000-000-000-000", "0,0");
  assert.equal(await hash(page), drawn);
  await settledValue(page);

  const [[x, y], top] = [await middle(cell(page, 1, 2)), await page.evaluate("scrollY")];
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x, y });
  for (const rise of [20, 40, 60]) await touch("touchMove", { x, y: y - rise });
  await touch("touchEnd");
  await page.waitForFunction((top) => scrollY > top, top);
  assert.equal(await hash(page), drawn);
  assert.deepEqual(errors, []);
});

test("the page explains a goal out of reach, a false reading and a slip", needsBrowser, async (t) => {
  const { page } = await open(t, link("010", "0,0"));
  assert.equal(await settledValue(page), "0.00%");
  assert.equal(await page.textContent("#obstacles"), "Walls shut the goal off from every starting cell.");
  await page.evaluate((hash) => location.assign(hash), link("0000", "0,0"));
  assert.match(await page.textContent("#obstacles"), /^The steps are too few .* 1 of the 3 starting cells/);

  await page.evaluate((hash) => location.assign(hash), link("00", "0,0", 1));
  await settledValue(page);
  // The last of each draw: walls felt on all four sides, and then the cell that the agent is in.
  const [story, look] = await page.evaluate(() => {
    Math.random = () => 1 - 1e-9;
    document.querySelector("#play").click();
    return [document.querySelector("#story").textContent, document.querySelector("#agent").className];
  });
  assert.match(
    story,
    /but it doubts that and heads west\. The reading to the west is false\. It slips, and stays put\./,
  );
  assert.equal(look, "north east south west false-west");
});

test("memory is in the address, raises the value, and is played", needsBrowser, async (t) => {
  const { page, errors } = await open(t, link("00000-01010", "2,1", 5));
  const forgetful = await settledValue(page);
  for (const [label, memory] of [
    ["One bit", "2"],
    ["Two bits", "4"],
    ["All", "full"],
  ]) {
    await page.getByText(label, { exact: true }).click();
    assert.match(await hash(page), new RegExp(`&memory=${memory}&`));
    const value = await settledValue(page);
    assert.ok(Number.parseFloat(value) > Number.parseFloat(forgetful), `${label}: ${value} beside ${forgetful}`);
    assert.match(await page.textContent("#worth"), new RegExp(`^Remembering adds .* to the ${forgetful}`));
    await page.fill("#time", "5");
    // The heat of a full memory is simulated, with a standard error below 0.8 points.
    await assertHeatIs(page, value, memory === "full" ? 4.5 : undefined);
    await button(page, "Play").click();
    await page.waitForSelector("#policy .taken");
    assert.equal(/It notes \d/.test(await page.textContent("#story")), memory !== "full");
    for (const { step, story, marked } of await playRuns(page, 40)) {
      assert.equal(marked, ARROWS[/stays|heads (\w+)/.exec(story)[1] ?? "stay"], story);
      assert.equal(/^It recalls/.test(story), step > 0, story);
    }
  }
  await page.reload();
  assert.ok(await page.isChecked('[name="memory"][value="full"]'));
  assert.deepEqual(errors, []);
});

const MEMORIES = ["", "&memory=2", "&memory=4", "&memory=full"];

// With LIMID_MAZES=20 this goes on to mazes of up to 30 steps, which take some minutes.
test("more memory never shows less", needsBrowser, async (t) => {
  const { page } = await open(t, link("00", "0,0"));
  const mazes = [
    ["0000000-0000000-0000000-0000000-0000000", "6,3"],
    ["1000001-0010100-1010101-0010100-1000001", "3,2"],
    ["0010000-0110110-0000000-1010101", "3,1"],
  ];
  for (let i = 0; i < Number(process.env.LIMID_MAZES ?? 1); i++) {
    const [moves, sensors] = [i % 2, (i >> 1) % 2].map((isPerfect) => (isPerfect ? "perfect" : "noisy"));
    const [[rows, goal], steps] = [mazes[i % 3], 5 + ((9 * i + 5) % 26)];
    const values = [];
    // The most memory comes first in half of them, when nothing is known of the maze yet.
    for (const memory of i % 2 ? MEMORIES : MEMORIES.toReversed()) {
      const address = `#walls=${rows}&goal=${goal}${memory}&steps=${steps}&moves=${moves}&sensors=${sensors}`;
      await page.evaluate((hash) => location.assign(hash), address);
      values[MEMORIES.indexOf(memory)] = Number.parseFloat(await settledValue(page));
    }
    t.diagnostic(`${rows}, ${steps} steps, ${moves} moves, ${sensors} sensors: ${values}`);
    assert.ok(
      values.every((value, k) => value >= (values[k - 1] ?? 0)),
      `${values}`,
    );
  }
});

test("with a whole history, a plan without one is shown while the search goes on", needsBrowser, async (t) => {
  const { page } = await open(t, link("0000000-0010100-0000000-0010100", "3,2&memory=full", 30));
  await page.waitForSelector("#policy td");
  assert.deepEqual([await page.textContent("#status"), await page.isHidden("#remembering")], ["Solving…", true]);
  assert.ok(Number.parseFloat(await page.textContent("#value")) > 0);
});

test("with perfect moves the agent stays, and never walks into a wall that it is sure of", needsBrowser, async (t) => {
  const { page } = await open(t, link("00", "0,0"));
  for (const memory of MEMORIES) {
    await page.evaluate((hash) => location.assign(hash), link("00000-01010", `2,1${memory}`, 7, "perfect"));
    await settledValue(page);
    const stories = (await playRuns(page, 30)).map(({ story }) => story).join(" ");
    assert.match(stories, /so it stays/);
    assert.doesNotMatch(stories, /A wall stops it/);
  }
});

test("on a phone, upright or on its side, the board fits with Play and its story", needsBrowser, async (t) => {
  const { page } = await open(t, link("0000000-0101010-0000000-0101010-0000000", "3,2&memory=2", 3), PHONE);
  await settledValue(page);
  assert.equal(await page.getAttribute("#story", "aria-live"), "polite");
  for (const size of [PHONE.viewport, { width: 740, height: 360 }, { width: 932, height: 430 }]) {
    await page.setViewportSize(size);
    await page.$eval("#board", (board) => board.scrollIntoView());
    for (const shown of [cell(page, 1, 1), cell(page, 7, 5), button(page, "Play"), page.locator("#story")])
      assert.ok(await isOnScreen(shown), `${shown} in ${size.width}`);
    const overflows = (frames) => frames.filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth).length;
    assert.equal(await page.$$eval("#policy td, #plan .scroll", overflows), 0);
  }
});

test("a download that hangs can be tried again", needsBrowser, async (t) => {
  const hurry = () => {
    const wait = window.setTimeout;
    window.setTimeout = (act, milliseconds) => wait(act, Math.min(milliseconds, 500));
  };
  const prepare = async (page) => {
    await page.addInitScript(hurry);
    await page.context().route("**/*.wasm", () => {}, { times: 1 });
  };
  const { page } = await open(t, link("00", "0,0", 1, "perfect"), { prepare });
  await page.getByText("slow to download").waitFor();
  await button(page, "Try again").click();
  assert.equal(await settledValue(page), "100.00%");
});
