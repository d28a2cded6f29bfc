import DOMPurify from 'dompurify';
import { Marked } from 'marked';

const TAGS = 'a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul'.split(
  ' ',
);

const asText = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// What the model writes as HTML is shown as it was written. An image would be fetched unasked, so it stays text too.
const marked = new Marked({
  renderer: {
    html: ({ text }) => asText(text),
    image: ({ raw }) => asText(raw),
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  },
});

export function markdown(source: string): DocumentFragment {
  const fragment =
    DOMPurify.sanitize(marked.parse(source, { async: false }), {
      ALLOWED_TAGS: TAGS,
      ALLOWED_ATTR: ['href', 'start'],
      ADD_URI_SAFE_ATTR: ['start'],
      ALLOWED_URI_REGEXP: /^https?:/i,
      RETURN_DOM_FRAGMENT: true,
    }) ?? new DocumentFragment();
  // A link opens in the user's browser, and its tip says where it leads.
  for (const link of fragment.querySelectorAll('a')) Object.assign(link, { target: '_blank', title: link.href });
  return fragment;
}
