import { Tables } from "../../storage/module.ts";
import type { JobPolicy } from "../protocol/terms.ts";

export interface JobPolicyChange {
  jobPolicyText?: string;
  jobBundleBytes?: number;
  jobTimeoutSeconds?: number;
}

/** The terms that a caller accepts with each job. */
export class JobPolicies extends Tables {
  current(): JobPolicy {
    return this.database.one<Pick<JobPolicy, keyof JobPolicy>>(
      "SELECT id, version, text, bundle_bytes AS bundleBytes, timeout_seconds AS timeoutSeconds FROM job_policy, organization",
    );
  }

  update({ jobPolicyText, jobBundleBytes, jobTimeoutSeconds }: JobPolicyChange): void {
    const now = this.current();
    this.database.run(
      `UPDATE job_policy SET text = ?1, bundle_bytes = ?2, timeout_seconds = ?3, version = version + 1
       WHERE (text, bundle_bytes, timeout_seconds) != (?1, ?2, ?3)`,
      jobPolicyText ?? now.text,
      jobBundleBytes ?? now.bundleBytes,
      jobTimeoutSeconds ?? now.timeoutSeconds,
    );
  }
}
