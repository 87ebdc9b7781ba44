import type { Env } from "../call/env.ts";
import type { Database } from "../storage/database.ts";
import { AiKeys } from "./keys.ts";
import { AiPeople } from "./people.ts";
import { AiPolicies } from "./policy.ts";
import { AiSetups } from "./setups.ts";

export const aiModules = (database: Database, env: Env) => ({
  keys: new AiKeys(database, env),
  setups: new AiSetups(database, env),
  people: new AiPeople(database),
  policy: new AiPolicies(database),
});
