// The form: a field for each parameter of the schema, in its sections.

import {button, h, select, setText} from './dom.js';
import {INHERITED} from './draft.js';
import {keyOf, matches, parentOf} from './format.js';
import {link} from './link.js';
import {TableEditor} from './table_editor.js';

/** @typedef {import('./draft.js').Draft} Draft */
/**
 * @typedef {object} Field
 * @property {Parameter} parameter
 * @property {HTMLElement} element
 * @property {HTMLElement} refusal
 * @property {Field[]} members
 * @property {() => void} refresh shows what the draft holds
 * @property {TableEditor} [editor]
 */

/** @param {Parameter} parameter */
function helpOf({path, help, range, fallback, needsRestart}) {
  const sentences = [help, range && `Range: ${range}`, fallback && `Default: ${fallback}`,
    needsRestart && 'Needs a restart'];
  return h('p', {class: 'help', id: `help:${path}`},
    sentences.map((text) => text ? `${text}. ` : '').join(''));
}

/** @param {Parameter} parameter @param {(text: string) => void} onEdit */
function inputFor({type, choices, fallback, isInherited}, onEdit) {
  const own = type === 'switch' ? ['false', 'true'] : choices;
  const words = own && isInherited !== undefined ? [...own, INHERITED] : own;
  /** @type {HTMLInputElement | HTMLSelectElement} */
  const input = words
    ? select('', [...fallback ? [] : [['', 'not set']], ...words.map((word) => [word])],
      () => onEdit(input.value || 'null'))
    : h('input', {placeholder: 'not set', spellcheck: 'false', autocapitalize: 'off',
      autocomplete: 'off', oninput: () => onEdit(input.value.trim() ? input.value : 'null')});
  input.removeAttribute('aria-label');
  return input;
}

/** In a preset: says that the values follow the unit's own, or offers to make them.
 * @param {Parameter[]} parameters @param {Draft} draft */
function inheritance(parameters, draft) {
  const paths = parameters.filter(({isInherited}) => isInherited !== undefined)
    .map(({path}) => path);
  const element = button('', () =>
    draft.edit(Object.fromEntries(paths.map((path) => [path, INHERITED]))),
  {class: 'quiet', hidden: !paths.length});
  return {element, refresh() {
    element.disabled = paths.every((path) =>
      (draft.edits.get(path) || draft.written(path)) === INHERITED);
    setText(element, element.disabled ? INHERITED : 'Inherit');
  }};
}

/** @param {Parameter} parameter @param {Draft} draft @returns {Field} */
function valueField(parameter, draft) {
  const {path} = parameter;
  const input = inputFor(parameter, (text) => draft.edit({[path]: text}));
  input.id = path;
  input.setAttribute('aria-describedby', `refusal:${path} help:${path}`);
  const fileValue = () => (draft.running.get(path) || {}).fileValue;
  const was = h('span', {class: 'muted'}), heir = inheritance([parameter], draft);
  const toFile = button('', () => draft.edit({[path]: fileValue() || 'null'}),
    {class: 'quiet', title: "Take the file's value"});
  const refusal = h('p', {class: 'bad refusal', id: `refusal:${path}`});
  const element = h('div', {class: 'field', 'data-path': path},
    h('div', {class: 'bar'}, h('label', {for: path}, keyOf(path)), input,
      h('span', {}, parameter.unit), was, toFile, heir.element), refusal, helpOf(parameter));

  function refresh() {
    const value = draft.value(path), isEdited = draft.edits.has(path);
    if ((input.value.trim() ? input.value : 'null') !== value) {
      input.value = value === 'null' ? '' : value;
    }
    input.disabled = parameter.needsRestart;
    heir.refresh();
    element.classList.toggle('edited', isEdited);
    setText(was, isEdited ? `runs with ${draft.runningValue(path)}` : '');
    setText(toFile, `file: ${fileValue()}`);
    toFile.hidden = fileValue() === undefined || fileValue() === value || link.readOnly;
  }
  return {parameter, element, refusal, members: [], refresh};
}

/** @param {Parameter} parameter @param {Field[]} members @param {Draft} draft @returns {Field} */
function tableField(parameter, members, draft) {
  const {path} = parameter;
  const editor = new TableEditor(parameter, draft), refusal = h('p', {class: 'bad refusal'});
  const heir = inheritance(members.map((member) => member.parameter), draft);
  editor.add.after(heir.element);
  const element = h('div', {class: 'field', 'data-path': path}, editor.element, refusal,
    helpOf(parameter), h('details', {class: 'more'}, h('summary', {}, 'As lists, gain and more'),
      ...members.map((member) => member.element)));
  return {parameter, element, refusal, members, editor, refresh() {
    element.classList.toggle('edited', members.some((one) => draft.edits.has(one.parameter.path)));
    editor.refresh();
    heir.refresh();
  }};
}

/** Whether a table with points lies at or below it: those are what gets tuned.
 * @param {Field} field @param {Draft} draft @returns {boolean} */
function shapesFeel({parameter, members, editor}, draft) {
  if (['world', 'presets'].includes(keyOf(parameter.path))) return false;
  return editor ? draft.runningValue(`${parameter.path}/y`) !== 'null'
    : members.some((member) => shapesFeel(member, draft));
}

/** @param {Parameter} parameter @param {Field[]} members @param {Draft} draft @returns {Field} */
function sectionField(parameter, members, draft) {
  const refusal = h('p', {class: 'bad refusal'});
  const element = h('details', {class: 'section', 'data-path': parameter.path},
    h('summary', {}, h('b', {}, keyOf(parameter.path)),
      h('span', {class: 'muted'}, parameter.help)),
    refusal, ...members.map((member) => member.element));
  const field = {parameter, element, refusal, members, refresh() {}};
  element.open = shapesFeel(field, draft);
  return field;
}

/** A list's item has no row of its own, so it is given a section.
 * @param {Parameter[]} list */
function byParent(list) {
  /** @type {Map<string, Parameter[]>} */
  const children = new Map();
  const paths = new Set(list.map(({path}) => path));
  const add = (/** @type {Parameter} */ parameter) => {
    const parent = parentOf(parameter.path);
    if (parent && !paths.has(parent)) {
      paths.add(parent);
      add({path: parent, type: 'section', needsRestart: parameter.needsRestart});
    }
    children.set(parent, [...children.get(parent) || [], parameter]);
  };
  list.forEach(add);
  return children;
}

/** The unit's fields, and then the daemon's own.
 * @param {Draft} draft @param {string} unit */
export function buildForm(draft, unit) {
  const children = byParent([...draft.running.values()]);
  /** @param {string} path @returns {Field[]} */
  const below = (path) => (children.get(path) || [])
    .filter((parameter) => !draft.units.has(parameter.path))
    .map((parameter) => parameter.value !== undefined ? valueField(parameter, draft)
      : (parameter.type === 'table' ? tableField : sectionField)(
        parameter, below(parameter.path), draft))
    .sort((one, other) => Number(shapesFeel(other, draft)) - Number(shapesFeel(one, draft)));
  return [...below(unit), sectionField({path: 'the daemon', type: 'section', needsRestart: false,
    help: 'What belongs to no unit'}, below(''), draft)];
}

/** @param {Field[]} fields @returns {Field[]} */
export function flatten(fields) {
  return fields.flatMap((field) => [field, ...flatten(field.members)]);
}

/** Hides what does not match, and says whether anything is left.
 * @param {Field[]} fields @param {string} search @param {boolean} showsFixed @returns {boolean} */
export function filterForm(fields, search, showsFixed) {
  return fields.map(({parameter, element, members, editor}) => {
    const isFound = matches(`${parameter.path} ${parameter.help || ''}`, search);
    const hasMembers = filterForm(members, isFound ? '' : search, showsFixed);
    const isShown = members.length && !editor ? hasMembers
      : isFound && (showsFixed || search !== '' || !parameter.needsRestart);
    element.hidden = !isShown;
    if (search && isShown && element instanceof HTMLDetailsElement) element.open = true;
    return isShown;
  }).includes(true);
}

/** Puts a refusal beside the field that it names, or takes it away if it is empty.
 * @param {Field[]} fields all of them @param {string} reason */
export function placeRefusal(fields, reason) {
  // A place in the file may come before the path.
  const [, named, cause] = reason.match(/^(?:.*?:\d+:\d+: )?(\S+): ([^]*)$/) || [];
  const place = fields.find(({parameter: {path}, editor}) =>
    path === named || (editor && [`${path}/x`, `${path}/y`].includes(named)));
  for (const field of fields) {
    setText(field.refusal, field === place ? cause : '');
    field.element.classList.toggle('refused', field === place);
  }
  for (let above = place ? place.element : null; above; above = above.parentElement) {
    if (above instanceof HTMLDetailsElement) above.open = true;
  }
}
