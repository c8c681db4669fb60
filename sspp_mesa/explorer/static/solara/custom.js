// Solara includes this file in its page, so the explorer is on screen before the server's socket is open.
window.explorerChannel = import(`${solara.rootPath}/explorer/channel.js`);
import(`${solara.rootPath}/explorer/main.js`);
// Solara would fetch KaTeX, which its assets lack and no page here uses.
solara = Object.create(solara, { renderKatex: { value() {} } });
