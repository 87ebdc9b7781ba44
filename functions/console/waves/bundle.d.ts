// The types of "#viewer", which scripts/bundle-viewer.js builds.
export const script: string;
export const styles: string;
export const chatScripts: Record<"tests" | "waves" | "draft" | "hierarchy", string>;
