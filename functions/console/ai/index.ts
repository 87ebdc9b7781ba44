import { consoleHandler } from "../ui/app.tsx";
import { keyFormPage } from "./key-form.tsx";
import { personalPage } from "./personal.tsx";
import { aiPolicyPage } from "./policy.tsx";

export const aiPages = consoleHandler();

for (const handler of [personalPage, keyFormPage, aiPolicyPage]) aiPages.route("/", handler);
