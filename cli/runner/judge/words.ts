// The words by which testbenches report. Each pattern matches one whole word, in lower case.
const anyOf = (words: string) => new RegExp(`^(?:${words.trim().split(/\s+/).join("|")})$`);

/** These report a failure, and seldom name anything else. */
export const FAILED = anyOf(`fail(?:s|l?e?d|ing|l?ures?)? falied fialed unsuc+es+ful(?:ly)? nok ✗ ✘ ❌`);
/** These report a comparison that went wrong. */
export const DIFFERS = anyOf(
  `mis+match(?:es|ed|ing)? miscompar(?:es?|ed|isons?) incorrect(?:ly)? wrong discrepanc(?:y|ies)`,
);
/** These report a failure, and are also what designs detect and tests provoke. */
export const ERROR = anyOf(`err(?:r?ors?|s|ored)? eror erorr errro fatals? violat(?:ions?|ed)`);
export const TIMEOUT = anyOf(`timeouts? timedout watchdog deadlock(?:s|ed)? hung`);
/** These report a failure only as a line's label. Elsewhere they leave a doubt. */
export const SUSPECT = anyOf(
  `bad ng ko abort(?:ed|ing)? unexpected(?:ly)? corrupt(?:ed|ion)? differs? stuck bug`,
);

export const PASSED = anyOf(`pass(?:ed|es|ing)?`);
/** These are a pass only where the line speaks of tests. */
export const SUCCESS = anyOf(`suc+es+(?:ful+(?:ly)?|es)? suc+eed(?:ed|s)? ok(?:ay)? ✓ ✔ ✅`);
export const AGREES = anyOf(`correct good match(?:e[sd])? verified equals?`);

export const TEST =
  anyOf(`tests? testcases? testbench(?:es)? tb tc cases? checks? vectors? selftests? suite regression
  verification validation results? verdict comparisons? assertions? samples patterns scenarios? scoreboard`);
export const TESTS = anyOf(
  `tests testcases cases checks vectors results comparisons assertions samples patterns scenarios`,
);
export const WHOLE = anyOf(
  `all every(?:thing)? overall final total summary simulation sim testbench tb suite regression`,
);
export const ENDED = anyOf(`complet(?:ed?|es) finish(?:ed)? done ended found detected total summary`);
/** What a check looks at. A test is seldom named after a wrong one. */
export const RESULT = anyOf(`results? outputs? answers? sums? values? data compare comparison`);
/** What a testbench does before it tests. */
export const SETUP =
  anyOf(`load(?:ed|ing)? open(?:ed|ing)? init(?:iali[sz](?:ed|ation))? creat(?:ed|ing) start(?:ed|ing)
  configur(?:ed|ation) written generated saved dumped compiled built connected file`);

/** After these, a number says which one, not how many. */
export const INDEXED =
  anyOf(`test testcase tc case check vector step sample pattern scenario iteration iter round run trial
  phase stage block packet frame byte word bit beat lane port channel ch core id no nr num number index idx line row item
  seed addr(?:ess)? at time t cycle got expected exp actual value data is be # @`);
export const COUNT = anyOf(`counts? cnt counter num(?:ber)? nb nr n total tot found detected seen`);
export const NEGATION = anyOf(`no not never without zero none cannot nothing \\w+n't`);
export const FILLER = anyOf(
  `a an the any all of be been being is are was were has have had do does did to yet`,
);

/** Before a word, these make it the subject of a test instead of its result. */
export const INTENT =
  anyOf(`testing checking verif(?:y|ying) inject(?:s|ed|ing)? expect(?:s|ed|ing)? should must
  shall will may if whether forc(?:e|ed|ing) provok(?:e|ing) simulating trigger(?:ing)? send(?:ing)? insert(?:ed|ing)?
  introduc(?:e|ed|ing) using deliberate(?:ly)? intentional(?:ly)? clear(?:ed|ing)? waiting looking starting running setting
  enabl(?:e|ing) disabl(?:e|ing) arming max(?:imum)? min(?:imum)? mean average avg rms absolute abs relative correctly`);
/** After a word, these make it part of a name, or say that it was meant. */
export const NAMED =
  anyOf(`flags? bits? signals? pins? lines? outputs? inputs? ports? inject(?:ion|ed|or)? inserted handl(?:ing|ers?|ed)
  detect(?:ion|or) correct(?:ion|ing|ed|ly) recovery reporting responses? registers? reg interrupts? irq paths? modes? states?
  tests? testing testbench cases? scenarios? checks? checker checking logic masks? thresholds? limits? tolerance margin bound
  rate codes? syndrome timer values? period counters? counts? status summary report log free safe clear(?:ed|s)? set enabled? disabled? armed
  started kicked fed conditions? behaviou?r`);

export const isPlural = (word: string): boolean => /[^s]s$/.test(word);
