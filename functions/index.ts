import { OrganizationObject } from "../shared/organization/object.ts";
import { WorkspaceObject } from "../shared/workspace/object.ts";
import { createGateway } from "./gateway.ts";
import { groups } from "./groups.ts";

const { app, catalog } = createGateway(groups);

export default app;

export class Organization extends OrganizationObject {
  protected readonly catalog = catalog;
}

export class Workspace extends WorkspaceObject {
  protected readonly catalog = catalog;
}

export { Directory } from "../shared/directory/object.ts";
