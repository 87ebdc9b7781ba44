import browse from "./tools/browse.ts";
import files from "./tools/files.ts";
import members from "./tools/members.ts";
import projects from "./tools/projects.ts";

/** In the order in which tools are listed. */
export const groups = [browse, projects, files, members];
