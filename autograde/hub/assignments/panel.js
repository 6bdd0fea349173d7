// A JupyterLab extension that needs no build: it answers JupyterLab's loader (webpack's module
// federation) by hand, and borrows JupyterLab's own libraries. That loader is no public interface,
// so `hub/panel.py` allows only the versions of JupyterLab that the tests have loaded this in.
(() => {
  const NAME = "textcat-assignments";
  const OPEN = "nbgrader:open-assignment-list"; // nbgrader's menu offers it; its own list is off
  const STYLE = `
    #${NAME} { overflow: auto; padding: 8px 24px; font-size: var(--jp-content-font-size1);
      background: var(--jp-layout-color1); color: var(--jp-ui-font-color1); }
    #${NAME} > * { max-width: 54em; box-sizing: border-box; }
    #${NAME} h1 { font-size: 1.5em; }
    #${NAME} h2 { font-size: 1.15em; margin: 0 auto 0 0; }
    #${NAME} section { border: 1px solid var(--jp-border-color2); border-radius: 6px; padding: 12px 16px; margin: 12px 0; }
    #${NAME} :is(header, p) { display: flex; flex-wrap: wrap; gap: 6px 16px; align-items: center; justify-content: space-between; }
    #${NAME} :is(p, ul) { margin: 8px 0; }
    #${NAME} p:empty { display: none; }
    #${NAME} a { color: var(--jp-content-link-color); text-decoration: underline; }
    #${NAME} button { font: inherit; padding: 4px 14px; border-radius: 4px; cursor: pointer; color: inherit;
      border: 1px solid var(--jp-border-color1); background: var(--jp-layout-color1); }
    #${NAME} button.main { background: var(--jp-brand-color1); color: var(--jp-ui-inverse-font-color1); border-color: transparent; }
    #${NAME} [inert] { opacity: .6; }
    #${NAME} :is(.notice, [role]) { padding: 8px 12px; background: var(--jp-layout-color2); border-left: 4px solid var(--jp-warn-color1); }
    #${NAME} [role=status] { border-color: var(--jp-success-color1); }
    #${NAME} .receipt { border-top: 1px solid var(--jp-border-color2); }
    #${NAME} :is(.soft, ul) { color: var(--jp-ui-font-color2); }
    #${NAME} .late { color: var(--jp-error-color1); }
    #${NAME}-logout { margin-left: auto; padding: 0 12px; display: flex; align-items: center; font-size: var(--jp-ui-font-size1); }`;
  let shared;
  const borrow = async (name) => (await Object.values(shared[name])[0].get())();

  async function activate(app, documents, { Widget }, { ServerConnection }, { PageConfig }) {
    const panel = new Widget();
    panel.id = NAME;
    panel.title.label = "Assignments";
    panel.title.closable = true;
    panel.node.innerHTML = '<h1>Assignments</h1><p role="status"></p><p role="alert"></p><div>Loading…</div>';
    const [, status, alert, list] = panel.node.children;
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
    const told = new Map();
    let shown = "";

    async function ask(action, body = {}) {
      const settings = app.serviceManager.serverSettings;
      const request = { method: "POST", body: JSON.stringify(body) };
      const answer = await ServerConnection.makeRequest(`${settings.baseUrl}textcat/${action}`, request, settings);
      if (!answer.ok) throw new Error("Your server did not answer. Reload the page, and try again.");
      const reply = await answer.json();
      if (reply.error) throw new Error(reply.error);
      if (reply.html) show(reply);
      return reply;
    }

    const notify = (message, actions = []) =>
      app.commands.execute("apputils:notify", { message, type: "warning", options: { autoClose: false, actions } });

    function show({ html, changed }) {
      if (html !== shown) list.innerHTML = shown = html;
      for (const [lesson, id] of told) {
        if (changed.includes(lesson)) continue;
        told.delete(lesson);
        id?.then((id) => app.commands.execute("apputils:dismiss-notification", { id }));
      }
      for (const lesson of changed.filter((each) => !told.has(each))) {
        const action = { label: "Show", callback: () => app.commands.execute(OPEN) };
        told.set(lesson, panel.isVisible ? null : notify(`Your instructor has changed ${lesson}.`, [action]));
      }
    }

    function openFiles(folder) {
      const contexts = [...app.shell.widgets("main")].map((widget) => documents.contextForWidget(widget));
      return [...new Set(contexts)].filter((context) => context?.isReady && context.path.startsWith(`${folder}/`));
    }

    async function press(button) {
      const { course, lesson, folder } = button.closest("section").dataset;
      const { do: action, page, anyway } = button.dataset;
      for (const file of action === "feedback" ? [] : openFiles(folder)) {
        if (!file.model.dirty) continue;
        await file.save().catch(() => {
          throw new Error(`${file.path} could not be saved.`);
        });
      }
      const reply = await ask(action, { course, lesson, page, anyway });
      for (const file of openFiles(folder)) {
        if (action === "fetch" || file.path === reply.open) await file.revert();
      }
      status.textContent = reply.said ?? "";
      alert.textContent = reply.warning ?? "";
      if (reply.open) await app.commands.execute("docmanager:open", { path: reply.open });
    }

    list.addEventListener("click", async (event) => {
      const path = event.target.dataset.open;
      if (path) {
        event.preventDefault();
        app.commands.execute("docmanager:open", { path });
      } else if (event.target.dataset.do) {
        status.textContent = alert.textContent = "";
        list.inert = true;
        // If Jupyter's server reads a notebook while it is saving it, it takes the file for a
        // damaged one and moves it away. So no autosave may start while we save and reload.
        const { autosave } = documents;
        documents.autosave = false;
        await press(event.target).catch((error) => {
          alert.textContent = `${event.target.textContent} failed. ${error.message}`;
        });
        documents.autosave = autosave;
        list.inert = false;
        if (status.textContent || alert.textContent) panel.node.scrollTo(0, 0);
      }
    });

    const renew = () => ask("list").catch((error) => shown || (list.textContent = error.message));
    panel.onAfterShow = renew;
    panel.onActivateRequest = renew;
    app.commands.addCommand(OPEN, {
      label: "Assignment List",
      execute() {
        if (!panel.isAttached) app.shell.add(panel, "main");
        app.shell.activateById(NAME);
      },
    });

    if (PageConfig.getOption("hubPrefix")) {
      const logout = new Widget({ node: document.createElement("a") });
      logout.id = `${NAME}-logout`;
      logout.node.textContent = `Log out ${PageConfig.getOption("hubUser")}`;
      logout.node.href = `${app.serviceManager.serverSettings.baseUrl}logout`;
      app.shell.add(logout, "top", { rank: 1000 });
    }

    app.restored.then(async () => {
      const working = app.shell.currentWidget && documents.contextForWidget(app.shell.currentWidget);
      app.shell.add(panel, "main", { activate: !working });
      renew();
      const whenSeen = (job) => () => document.hidden || job().catch(() => {});
      setInterval(whenSeen(renew), 60_000);
      // Its first line is its time, so that the same words twice are two messages.
      let last = (await ask("message")).message;
      setInterval(whenSeen(async () => {
        const { message } = await ask("message");
        if (message && message !== last) notify(message.replace(/.*\n/, ""));
        last = message;
      }), 5000);
    });
  }

  (window._JUPYTERLAB ??= {})[NAME] = {
    init: (scope) => void (shared = scope),
    async get() {
      const names = ["@jupyterlab/docmanager", "@lumino/widgets", "@jupyterlab/services", "@jupyterlab/coreutils"];
      const [{ IDocumentManager }, ...libraries] = await Promise.all(names.map(borrow));
      const plugin = {
        id: `${NAME}:panel`,
        autoStart: true,
        requires: [IDocumentManager],
        activate: (app, documents) => activate(app, documents, ...libraries),
      };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
