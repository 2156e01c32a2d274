import "./styles/base.css";
import "./styles/controls.css";
import "./styles/notes.css";
import "./styles/dialogs.css";
import "./styles/layout.css";
import "./styles/sidebar.css";
import "./styles/markdown.css";
import "./styles/transcript.css";
import "./styles/tools.css";
import "./styles/approvals.css";
import "./styles/permissions.css";
import "./styles/composer.css";
import "./styles/views.css";
import "./styles/plugins.css";
import { render } from "preact";
import "./state/preferences";
import { App } from "./screens/App";

render(<App />, document.body);
