// Builds elements, and updates the page in place. Strings only ever become text, never markup.

const SVG_TAGS = new Set(["svg", "g", "line", "path", "rect", "text", "title"]);

function setAttribute(element, name, value) {
  // The page's security policy allows styles only through the object model.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

// h("a.quiet", { href: "/" }, "Home"). The attributes may be left out. Children may be nested in
// arrays; those that are false, null or undefined are skipped, and so are such attributes.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const present = (value) => value !== false && value !== null && value !== undefined;
  if (classes.length > 0) element.classList.add(...classes);
  if (rest[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(rest.shift())) {
      if (present(value)) setAttribute(element, name, value);
    }
  }
  element.append(...rest.flat(Infinity).filter(present));
  return element;
}

function patchNode(node, wanted) {
  if (node.nodeName !== wanted.nodeName) {
    node.replaceWith(wanted);
  } else if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
  } else if (!node.isEqualNode(wanted)) {
    for (const name of node.getAttributeNames()) {
      if (!wanted.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (node.getAttribute(name) !== value) setAttribute(node, name, value);
    }
    patchChildren(node, wanted);
  }
}

// Makes `parent`'s children like `wanted`'s. What is unchanged stays, and with it the focus, the
// selection and the scroll position.
export function patchChildren(parent, wanted) {
  const nodes = [...parent.childNodes];
  const wantedNodes = [...wanted.childNodes];
  wantedNodes.forEach((child, index) => {
    if (index < nodes.length) patchNode(nodes[index], child);
    else parent.append(child);
  });
  for (const extra of nodes.slice(wantedNodes.length)) extra.remove();
}
