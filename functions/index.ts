import { OrganizationObject } from "../shared/objects/organization/object.ts";
import { WorkspaceObject } from "../shared/objects/workspace/object.ts";
import { createGateway } from "./gateway.ts";
import { groups } from "./tools/index.ts";

const { app, catalog } = createGateway(groups);

export default app;

export class Organization extends OrganizationObject {
  protected readonly catalog = catalog;
}

export class Workspace extends WorkspaceObject {
  protected readonly catalog = catalog;
}

export { Directory } from "../shared/objects/directory.ts";
