// @ts-nocheck: tests carry no types.
// Writes small iFlows in the form that SAP Cloud Integration exports.

const escaped = (text) => String(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

function element(tag, attributes, properties = {}, inner = '') {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(value)}"`).join('');
  const listed = Object.entries(properties).map(([key, value]) => `<i:property><key>${key}</key><value>${escaped(value)}</value></i:property>`);
  return `<${tag}${written}><extensionElements>${listed.join('')}</extensionElements>${inner}</${tag}>\n`;
}

const table = (rows) =>
  rows.map(([Name, Type, Value]) =>
    `<row>${Object.entries({ Action: 'Create', Name, Type, Value }).map(([id, text]) => `<cell id='${id}'>${escaped(text)}</cell>`).join('')}</row>`).join('');

export const step = (activityType, properties) => ({ tag: 'callActivity', properties: { activityType, ...properties } });
export const modifier = ({ properties = [], headers = [], body = '' }) =>
  step('Enricher', { propertyTable: table(properties), headerTable: table(headers), wrapContent: body, bodyType: 'expression' });
export const call = (ComponentType, channel, activityType = 'ExternalCall') =>
  ({ tag: 'serviceTask', properties: { activityType }, channel: { ComponentType, ...channel } });
export const http = (address, more) => call('HTTP', { httpAddressWithoutQuery: address, httpMethod: 'POST', ...more });
export const start = (ComponentType, channel) => ({ tag: 'startEvent', channel: ComponentType && { ComponentType, ...channel } });
export const end = (event) => ({ tag: 'endEvent', inner: event ? `<${event}EventDefinition/>` : '' });
export const gateway = (tag, activityType, attributes) => ({ tag, properties: { activityType }, attributes });

/**
 * The files of an export. Each process has `nodes` by name, and `arrows` such as 'a>b>c' or ['a>b', condition].
 * Without `arrows` the nodes follow one another. `onError` is another such process.
 */
export function iflow(folder, processes, files = {}) {
  let channels = '';
  function contents({ nodes, arrows = [Object.keys(nodes).join('>')], onError }, id) {
    let text = onError ? element('subProcess', { id: `${id}-error` }, {}, contents(onError)) : '';
    for (const [name, { tag, properties, attributes, inner, channel }] of Object.entries(nodes)) {
      text += element(tag, { id: name, name, ...attributes }, properties, inner);
      const [sourceRef, targetRef] = tag === 'startEvent' ? [`${name}-peer`, name] : [name, `${name}-peer`];
      if (channel) channels += element('participant', { id: `${name}-peer` }) + element('messageFlow', { id: `${name}-channel`, sourceRef, targetRef }, channel);
    }
    for (const [path, condition] of arrows.map((arrow) => [arrow].flat())) {
      path.split('>').reduce((sourceRef, targetRef) => {
        const inner = condition ? `<conditionExpression>${escaped(condition)}</conditionExpression>` : '';
        text += element('sequenceFlow', { id: `${sourceRef}>${targetRef}`, sourceRef, targetRef }, {}, inner);
        return targetRef;
      });
    }
    return text;
  }
  const body = Object.entries(processes).map(([id, process]) => element('process', { id }, process.properties, contents(process, id))).join('');
  const all = {
    'scenarioflows/integrationflow/flow.iflw': `<definitions xmlns:i="urn:i">${element('collaboration', { id: 'all' }, {}, channels)}${body}</definitions>`,
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([name, text]) => [`${folder}/src/main/resources/${name}`, text]));
}
