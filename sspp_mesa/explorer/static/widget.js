// The widget shows nothing. It hands its connection to the page's scripts.
export default {
  async render({ model }) {
    (await window.explorerChannel).connect(model);
  },
};
