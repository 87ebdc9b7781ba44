import { z } from "zod";
import { Tables } from "../storage/module.ts";

/** How a person last left an app's consent page. `boxes` has each scope and tool that it has ever shown them. */
export const earlierConsent = z.object({
  clientId: z.string().max(2000),
  boxes: z.record(z.string().max(100), z.boolean()),
  projectId: z.string().optional(),
});
export type EarlierConsent = z.output<typeof earlierConsent>;

/** Choices outlive their connection, since an app is often removed before it is connected again. */
export class Consents extends Tables {
  find(userId: string, app: string): EarlierConsent | undefined {
    const query = "SELECT choices FROM consents WHERE user_id = ? AND app = ?";
    const row = this.database.find<{ choices: string }>(query, userId, app);
    return row && earlierConsent.parse(JSON.parse(row.choices));
  }

  remember(userId: string, app: string, choices: EarlierConsent): void {
    this.database.run("REPLACE INTO consents VALUES (?, ?, ?)", userId, app, JSON.stringify(choices));
  }
}
