// What Bondpad uses of workerd. The package's global form is left out, because it makes `Buffer` and `process` `any`.
type DurableObjectStorage = import("@cloudflare/workers-types/index.ts").DurableObjectStorage;
type SqlStorage = import("@cloudflare/workers-types/index.ts").SqlStorage;
type SqlStorageValue = import("@cloudflare/workers-types/index.ts").SqlStorageValue;

declare class FixedLengthStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(length: number);
}

declare module "cloudflare:workers" {
  export const DurableObject: typeof import("@cloudflare/workers-types/index.ts").CloudflareWorkersModule.DurableObject;
}
