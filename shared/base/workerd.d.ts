// What Bondpad uses of workerd. The package's global form is left out, because it makes `Buffer` and `process` `any`.
type DurableObjectStorage = import("@cloudflare/workers-types/index.ts").DurableObjectStorage;
type DurableObjectState = import("@cloudflare/workers-types/index.ts").DurableObjectState;
type HibernatableSocket = import("@cloudflare/workers-types/index.ts").WebSocket;
type SqlStorage = import("@cloudflare/workers-types/index.ts").SqlStorage;
type SqlStorageValue = import("@cloudflare/workers-types/index.ts").SqlStorageValue;

declare const WebSocketPair: typeof import("@cloudflare/workers-types/index.ts").WebSocketPair;
declare const WebSocketRequestResponsePair: typeof import("@cloudflare/workers-types/index.ts").WebSocketRequestResponsePair;

declare class FixedLengthStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(length: number);
}

declare module "cloudflare:workers" {
  export abstract class DurableObject<Env> {
    protected ctx: DurableObjectState;
    protected env: Env;
    constructor(ctx: DurableObjectState, env: Env);
    alarm?(): Promise<void>;
    fetch?(request: Request): Promise<Response>;
    webSocketMessage?(socket: HibernatableSocket, message: string | ArrayBuffer): void | Promise<void>;
    webSocketClose?(): void;
  }
}
