import { consoleHandler } from "../app.tsx";

export const accountPages = consoleHandler();
