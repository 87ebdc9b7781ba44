// The types of "#viewer", which scripts/bundle-viewer.js builds.
export const script: string;
export const styles: string;
