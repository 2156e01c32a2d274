// Loading this has the JavaScript engine compiled.
import { command } from "sideroom";

command("nothing", () => "");
