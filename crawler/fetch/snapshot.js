// The page as its reader sees it: shadow trees in place, and no <noscript>.
// It is null if it is longer than the limit.
(limit) => {
  const inert = document.implementation.createHTMLDocument();
  const shown = (node) => {
    if (node.shadowRoot) return node.shadowRoot.childNodes;
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return slotted.length ? slotted : node.childNodes;
  };
  if (!document.documentElement) return "";
  const root = inert.importNode(document.documentElement, false);
  for (const stack = [[document.documentElement, root]]; stack.length; ) {
    const [node, copy] = stack.pop();
    for (const child of shown(node)) {
      if (child.localName !== "noscript") {
        stack.push([child, copy.appendChild(inert.importNode(child, false))]);
      }
    }
  }
  const html = "<!DOCTYPE html>\n" + root.outerHTML;
  return html.length > limit ? null : html;
}
