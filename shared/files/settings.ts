import { Buffer } from "node:buffer";
import { z } from "zod";
import { CallError, invalidArgument } from "../base/errors.ts";
import { failsWith, jsonObject } from "../base/fields.ts";
import { sha256 } from "../base/hash.ts";
import {
  canonicalJson,
  isObject,
  type JsonObject,
  mergePatch,
  nestsDeeperThan,
  parseStoredObject,
} from "../base/json.ts";
import { KiB } from "../base/limits.ts";
import { isCostlyToCompile } from "../base/regex-size.ts";
import type { ContentLock } from "../call/review.ts";
import { NDA_IS_NOT_AN_ARGUMENT, validate } from "../call/validation.ts";
import { type RtlSettings, rtlSettings } from "../rtl/settings.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";

const jsonBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

const isCostlyPattern = (source: unknown) =>
  typeof source === "string" && isCostlyToCompile(source.slice(0, 1000));

export const settingsPatch = jsonObject
  .refine((patch) => !("nda" in patch), {
    ...failsWith("NDA_SETTINGS_OWNER_REQUIRED", NDA_IS_NOT_AN_ARGUMENT),
    path: ["nda"],
  })
  .refine((patch) => jsonBytes(patch) <= 64 * KiB, "is larger than 64 KiB. Send it in parts")
  .refine((patch) => !nestsDeeperThan(patch, 12), "nests more than 12 levels deep. Flatten it")
  .refine(
    ({ rtl }) => !isObject(rtl) || ![rtl.passPattern, rtl.failPattern].some(isCostlyPattern),
    "holds a pattern that is too large. Shorten it, or lower its {n} counts",
  );

const knownKeys = z.object({ rtl: rtlSettings.default({}) });

const versionOf = (settings: JsonObject) => sha256(canonicalJson(settings));

export class Settings extends Tables {
  readonly #lock: ContentLock;

  constructor(database: Database, lock: ContentLock) {
    super(database);
    this.#lock = lock;
  }

  get() {
    const settings = parseStoredObject(this.database.one<{ json: string }>("SELECT json FROM settings").json);
    return { settings, settingsVersion: versionOf(settings) };
  }

  rtl(): RtlSettings {
    return validate(knownKeys, this.get().settings).rtl;
  }

  update(patch: JsonObject, expectedVersion: string) {
    this.#lock.requireUnlocked();
    const { settings, settingsVersion } = this.get();
    if (expectedVersion !== settingsVersion) {
      const message = "The settings changed after you read them. Read them again, then repeat your patch.";
      throw new CallError("SETTINGS_CONFLICT", message, { settingsVersion });
    }
    const next = mergePatch(settings, patch);
    if (jsonBytes(next) > 96 * KiB) {
      const message =
        "This patch would make the settings larger than 96 KiB. Remove keys by setting them to null.";
      throw invalidArgument("patch", message);
    }
    validate(knownKeys, next);
    this.database.run("UPDATE settings SET json = ?", JSON.stringify(next));
    return { settingsVersion: versionOf(next) };
  }

  clear(): void {
    this.database.run("UPDATE settings SET json = '{}'");
  }
}
