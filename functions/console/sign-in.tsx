import { consoleHandler } from "./app.tsx";

export const signInPages = consoleHandler();
