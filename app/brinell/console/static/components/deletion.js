// Deleting, once the person has confirmed it.

import { send } from "../lib/api.js";
import { confirmed } from "./dialog.js";
import { button } from "./messages.js";

/** @param {string} what @param {string} path @param {() => void} onDone @param {string} consequence */
export const deleteButton = (what, path, onDone, consequence = "This cannot be undone.") =>
  button(
    "Delete",
    async () => {
      if (!(await confirmed(`Delete ${what}?`, consequence, "Delete for good"))) return null;
      await send("DELETE", path);
      onDone();
      return `Deleted ${what}.`;
    },
    { "aria-label": `Delete ${what}` },
  );
