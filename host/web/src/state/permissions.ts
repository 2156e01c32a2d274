import { signal } from "@preact/signals";

/** The session whose permissions are on the screen. */
export const permissionsShownFor = signal<string | null>(null);

export function showPermissions(session: string | null) {
  permissionsShownFor.value = session;
}
