import type { AccessModules } from "../access/feature.ts";
import { nothing, type OrganizationFeature } from "../call/feature.ts";
import type { Scheduler } from "../storage/timers.ts";
import { AiAnswers } from "./answers.ts";
import { AiKeys } from "./keys.ts";
import { AiPeople } from "./people.ts";
import { AiPolicies } from "./policy.ts";
import { AiSetups } from "./setups.ts";
import { SEALED_ANSWER, SEALED_KEY } from "./tables.ts";

/** No generation of an AI connection may recur after a restore. */
const RAISE_GENERATIONS = `
  INSERT INTO ai_keys SELECT *, NULL FROM restore_ai_slots WHERE user_id IN (SELECT id FROM accounts)
    ON CONFLICT DO UPDATE SET generation = max(generation, excluded.generation) + 1;
  DROP TABLE restore_ai_slots`;

export function openAi({ database, env, timers }: AccessModules & { timers: Scheduler<"expireAiAnswer"> }) {
  const ai = {
    keys: new AiKeys(database, env),
    setups: new AiSetups(database, env),
    people: new AiPeople(database),
    answers: new AiAnswers(database, timers, env),
    policy: new AiPolicies(database),
  };
  return {
    modules: { ai },
    timers: { expireAiAnswer: (key) => ai.answers.forget(key) },
    sealed: [SEALED_KEY, SEALED_ANSWER],
    beforeRestore: "CREATE TABLE restore_ai_slots AS SELECT user_id, provider, generation, url FROM ai_keys",
    restore() {
      database.run("DELETE FROM ai_setups; DELETE FROM ai_answers");
      if (database.hasTable("restore_ai_slots")) database.run(RAISE_GENERATIONS);
    },
    deleteProject: nothing,
  } satisfies OrganizationFeature<"expireAiAnswer">;
}

export type AiModules = AccessModules & ReturnType<typeof openAi>["modules"];
