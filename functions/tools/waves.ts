import { defineGroup } from "../../shared/edge/http/group.ts";

export const portable = [];

export default defineGroup("waves", portable);
