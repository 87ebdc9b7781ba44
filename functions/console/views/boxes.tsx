import type { Child, PropsWithChildren } from "hono/jsx";
import type { Tone } from "./badge.tsx";

export function Notice({ tone = "info", children }: PropsWithChildren<{ tone?: Tone }>) {
  return (
    <div class={`notice tone-${tone}`} role={tone === "danger" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Card(props: PropsWithChildren<{ title: string; description?: Child }>) {
  return (
    <section class="card">
      <header>
        <h2>{props.title}</h2>
        {props.description && <p>{props.description}</p>}
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ children }: PropsWithChildren) {
  return <div class="empty">{children}</div>;
}
