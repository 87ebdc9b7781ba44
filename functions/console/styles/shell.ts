// Colours, text and the frame around every page.
export const shell = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #0e1116); --surface: light-dark(#fff, #161b22); --sunken: light-dark(#f1f3f6, #1d232c);
  --line: light-dark(#dfe3e9, #2a313c); --edge: light-dark(#8a94a3, #667184);
  --text: light-dark(#18202b, #e6eaf0); --muted: light-dark(#556070, #9ca7b7);
  --accent: light-dark(#0b6b66, #5fd0c5); --accent-soft: light-dark(#e2f3f1, #12302f); --on-accent: light-dark(#fff, #07211f);
  --success: light-dark(#17692f, #74d68d); --success-soft: light-dark(#e4f5e8, #14301d);
  --warning: light-dark(#7d4e00, #efc062); --warning-soft: light-dark(#fdf2d6, #352a10);
  --danger: light-dark(#b0241c, #ff9a92); --danger-soft: light-dark(#fdebe9, #3a1a19);
  --info: light-dark(#1c569e, #8fbcf7); --info-soft: light-dark(#e7f0fc, #16273f);
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", "Liberation Mono", monospace;
}
*, ::before, ::after { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 0.875rem/1.55 system-ui, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif; overflow-wrap: anywhere }
h1, h2, h3, p, ul, ol, dl, dd, pre { margin: 0 }
h1 { font-size: 1.5rem; line-height: 1.25; font-weight: 650; letter-spacing: -0.015em; overflow-wrap: anywhere }
h2 { font-size: 1rem; font-weight: 620 }
h3 { font-size: 0.875rem; font-weight: 620 }
strong { font-weight: 600 }
ul, ol { padding-left: 1.3rem }
li + li { margin-top: 0.25rem }
a { color: var(--accent); text-underline-offset: 0.18em }
code, pre { font-family: var(--mono); font-size: 0.8125rem }
hr { width: 100%; margin: 0; border: 0; border-top: 1px solid var(--line) }
dl { display: grid; grid-template-columns: fit-content(50%) minmax(0, 1fr); gap: 0.4rem 1.5rem }
dt { overflow-wrap: anywhere }
dt, .muted { color: var(--muted) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
main:focus { outline: 0 }
.visually-hidden, .skip:not(:focus) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap }
.skip:focus { position: fixed; z-index: 2; top: 0.75rem; left: 0.75rem; padding: 0.5rem 0.9rem; border-radius: 6px; background: var(--surface) }
main, .stack, .card, form { display: flex; flex-direction: column; gap: 1rem; min-width: 0 }
.brand { display: flex; align-items: center; gap: 0.6rem; color: var(--text); font-size: 1.0625rem; font-weight: 680; letter-spacing: -0.01em; text-decoration: none }

.shell { display: grid; grid-template-columns: 14rem minmax(0, 1fr); min-height: 100vh }
.sidebar { position: sticky; top: 0; display: flex; flex-direction: column; gap: 1.25rem; height: 100vh; padding: 1.5rem 0.75rem 1rem; overflow-y: auto; border-right: 1px solid var(--line); background: var(--surface) }
.sidebar .brand { padding: 0 0.65rem }
.sidebar nav { display: flex; flex: 1; flex-direction: column; gap: 2px }
.sidebar nav a { padding: 0.4rem 0.65rem; border-radius: 6px; color: var(--text); font-weight: 500; text-decoration: none; outline-offset: -2px }
.sidebar nav a:hover { background: var(--sunken) }
.sidebar nav a[aria-current] { background: var(--accent-soft); color: var(--accent); font-weight: 600 }
.sidebar nav p { margin: 1.1rem 0.65rem 0.3rem; color: var(--muted); font-size: 0.6875rem; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase }
.person { display: flex; flex-direction: column; gap: 0.6rem; min-width: 0; padding: 0.9rem 0.65rem 0; border-top: 1px solid var(--line) }
.person p > * { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.shell > main { width: 100%; max-width: 76rem; gap: 1.25rem; padding: 1.6rem 2.25rem 3rem }
.page-title { display: flex; flex-wrap: wrap; align-items: center; gap: 0.4rem 0.75rem }

.plain { display: flex; flex-direction: column; align-items: center; gap: 1.5rem; padding: clamp(1.5rem, 9vh, 6rem) 1rem 3rem }
.plain > main { width: 100%; max-width: 30rem; padding: clamp(1.1rem, 5vw, 2rem) }
.plain > main:has(.choices) { max-width: 46rem }
.plain form > .button { width: 100% }
.plain .field { max-width: none }
.plain h1 { font-size: 1.25rem }

@media (max-width: 52rem) {
  .shell { display: block }
  .sidebar { position: static; display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0.6rem; height: auto; padding: 0.75rem 0.4rem 0.5rem; border-right: 0; border-bottom: 1px solid var(--line) }
  .sidebar nav { grid-area: 2 / 1 / 3 / 3; flex-flow: row wrap; gap: 0 }
  .sidebar nav a { padding-inline: 0.3rem; font-size: 0.8125rem }
  .sidebar nav p { flex-basis: 100%; height: 0; margin: 0; overflow: hidden }
  .person { flex-direction: row; align-items: center; justify-content: end; padding-top: 0; border: 0 }
  .person p { min-width: 0 }
  .person .muted { display: none }
  .person form { flex: none }
  .shell > main { gap: 1rem; padding: 1.1rem 1rem 2rem }
}
`;
