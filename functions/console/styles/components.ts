// Cards, forms, tables and the other parts that pages are made of.
export const components = `
.card { padding: 1.25rem; border: 1px solid var(--line); border-radius: 10px; background: var(--surface) }
.card > header p { max-width: 46rem; margin-top: 0.15rem; color: var(--muted) }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 22rem), 1fr)); gap: 1.25rem; align-items: start }

.field { display: flex; flex-direction: column; gap: 0.3rem; min-width: 0; max-width: 34rem }
.field > label, legend { font-weight: 560 }
.hint { color: var(--muted); font-size: 0.8125rem }
.mistake { color: var(--danger); font-size: 0.8125rem; font-weight: 560 }
.field > [aria-invalid]:is(input, select, textarea) { border-color: var(--danger) }
input, select, textarea, button { color: inherit; font: inherit }
input:not([type="checkbox"], [type="radio"]), select, textarea { min-width: 0; max-width: 100%; min-height: 2.125rem; padding: 0.3rem 0.6rem; border: 1px solid var(--edge); border-radius: 6px; background: var(--surface); outline-offset: -1px }
::placeholder { color: var(--muted); opacity: 1 }
textarea { font: 0.8125rem/1.55 var(--mono); resize: vertical }
input[type="checkbox"], input[type="radio"] { flex: none; width: 1rem; height: 1rem; margin: 0; accent-color: var(--accent) }
label:has(> input[type="checkbox"], > input[type="radio"]) { display: flex; align-items: center; gap: 0.5rem; min-height: 2.125rem; cursor: pointer }
.actions, .row, form.actions, form.row { display: flex; flex-flow: row wrap; align-items: center; gap: 0.5rem }
.row, form.row { align-items: end; gap: 0.75rem }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(max(min(100%, 14rem), 40%), 1fr)); gap: 1rem 0.75rem }
.row > .field { flex: 1 1 9rem }

button, .button { display: inline-flex; align-items: center; justify-content: center; width: fit-content; min-height: 2.125rem; padding: 0.3rem 0.85rem; border: 1px solid color-mix(in srgb, var(--edge) 55%, var(--surface)); border-radius: 6px; background: var(--surface); color: var(--text); font-weight: 560; text-decoration: none; cursor: pointer }
button:hover, .button:hover { background: var(--sunken) }
.button.primary { border-color: transparent; background: var(--accent); color: var(--on-accent) }
.button.primary:hover { background: color-mix(in srgb, var(--accent) 85%, var(--text)) }
.button.danger { color: var(--danger) }
.button.danger:hover { border-color: var(--danger); background: var(--danger-soft) }
button:disabled { opacity: 0.55; cursor: not-allowed }
td .button { white-space: nowrap }
td .button, td select { min-height: 1.75rem; padding-block: 0.1rem; font-size: 0.8125rem }

fieldset { min-width: 0; margin: 0; padding: 0; border: 0 }
legend { margin-bottom: 0.4rem; padding: 0 }
.choices { display: grid; grid-auto-flow: dense; grid-template-columns: repeat(auto-fill, minmax(min(100%, 17rem), 1fr)); gap: 0.15rem 0.75rem; align-items: start }
.choices > :not(label) { grid-column: 1 / -1 }
.choices label:has(> input) { position: relative; display: block; padding: 0.35rem 0.5rem 0.35rem 2.1rem; border-radius: 6px }
.choices label:hover { background: var(--sunken) }
.choices label > input { position: absolute; top: 0.55rem; left: 0.5rem }
.choices strong { margin-right: 0.4rem; font-weight: 540 }
.choices code { display: block; color: var(--muted); font-size: 0.75rem }
.ways-round { padding: 0 0.5rem 0.35rem 2.1rem; color: var(--muted) }
/* It matters once the tool is off. */
label:has(> input:checked) + .ways-round, .scope:has(> legend input:not(:checked)) > .ways-round { display: none }
.scope { overflow: hidden; border: 1px solid var(--line); border-radius: 10px }
/* Floating makes a legend an ordinary item of its fieldset's grid. */
.scope > legend { float: left; width: 100%; margin: 0; background: var(--sunken) }
.scope > legend strong { font-weight: 650 }
.scope > legend code { font-weight: 400 }
.scope > label { margin-left: 1.6rem }
.scope:has(> legend input:not(:checked)) > label { display: none }
.divider { display: flex; align-items: center; gap: 0.75rem; color: var(--muted) }
.divider::before, .divider::after { content: ""; flex: 1; border-top: 1px solid var(--line) }
meter { width: 4.5rem; height: 1rem }
meter::-webkit-meter-bar { border: 0; background: var(--line) }
meter::-webkit-meter-optimum-value { background: var(--accent) }
meter::-webkit-meter-suboptimum-value { background: var(--warning) }
details { padding: 0.65rem 1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--surface) }
summary { border-radius: 3px; font-weight: 560; cursor: pointer }
details > :not(summary) { margin-top: 0.75rem }
td details { padding: 0; border: 0; background: none }

.table { position: relative; overflow-x: auto; border: 1px solid var(--line); border-radius: 10px; background: var(--surface) }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.55rem 1rem; text-align: left }
/* A long name may break anywhere. The width keeps it from squeezing its neighbours until their words break too. */
tbody :where(th, td):where(:not(:empty, .nowrap, :has(.button))) { min-width: 8rem }
thead th { background: var(--sunken); color: var(--muted); font-size: 0.75rem; font-weight: 600; white-space: nowrap }
tbody tr { border-top: 1px solid var(--line) }
tbody th { font-weight: 500 }
td > a, th > a { font-weight: 540; text-decoration: none }
td > a:hover, th > a:hover { text-decoration: underline }
td:last-child > form:not(.actions) { align-items: end }
td .actions, td form.actions { flex-wrap: nowrap }
time, .nowrap { white-space: nowrap }

.badge, .notice { --tone: var(--muted); --soft: var(--sunken); background: var(--soft) }
.tone-success { --tone: var(--success); --soft: var(--success-soft) }
.tone-warning { --tone: var(--warning); --soft: var(--warning-soft) }
.tone-danger { --tone: var(--danger); --soft: var(--danger-soft) }
.tone-info { --tone: var(--info); --soft: var(--info-soft) }
.badge { display: inline-block; padding: 0 0.5rem; border: 1px solid color-mix(in srgb, var(--tone) 22%, transparent); border-radius: 1rem; color: var(--tone); font-size: 0.75rem; font-weight: 580; white-space: nowrap }
.notice { padding: 0.7rem 1rem; border: 1px solid color-mix(in srgb, var(--tone) 35%, transparent); border-radius: 8px }
.notice > :is(p, ul, pre, form, div):not(:first-child) { margin-top: 0.5rem }
.empty { padding: 2.25rem 1.5rem; border: 1px dashed color-mix(in srgb, var(--edge) 60%, transparent); border-radius: 10px; color: var(--muted); text-align: center }
.code-block, .secret { display: block; padding: 0.7rem 0.9rem; border: 1px solid var(--line); border-radius: 8px; background: var(--sunken) }
.code-block { overflow-x: auto }
.secret { overflow-wrap: anywhere; user-select: all }

@media (max-width: 52rem) {
  .card { padding: 1rem }
  th, td { padding-inline: 0.7rem }
  /* A phone's browser zooms in on a field with smaller text. */
  .field :is(input, select) { font-size: 1rem }
}
`;
