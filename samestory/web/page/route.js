// What is on show is in the address, so any view can be bookmarked or sent to a colleague.

export const FILTERS = ["q", "outlet", "min_outlets", "has", "order", "since", "until"];

export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const picked = (names) => Object.fromEntries(names.map((name) => [name, route()[name]]));

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export const address = (changes) => `#${query({ ...route(), ...changes })}`;

/** With `replace`, Back skips this step, as it should each letter of a search. */
export function go(changes, replace = false) {
  if (replace) location.replace(address(changes));
  else location.assign(address(changes));
}

export const noFilters = Object.fromEntries(FILTERS.map((name) => [name, null]));
