name: A flow converts, filters, splits and gathers XML
complaints:
  - The XML to JSON converter gives an object where the receiver wants a list
  - The gathered message has the wrong structure
sender: {https: /in}
vars:
  order: <order xmlns:n="urn:n"><id>7</id><item n:unit="kg">Sand</item><item>Kies &amp; Öl</item><item>Ton</item><end/></order>
cases:
  to JSON:
    flow: {steps: [{xmlToJson: {dropRoot: true, arrays: [/order/id]}}]}
    vars: {result: {order: {$absent: true}, id: ["7"], item: [{"@unit": kg}, Kies & Öl, Ton], end: ""}}
  there and back:
    flow: {steps: [{xmlToJson: {}}, {jsonToXml: {}}, {filter: "/order/item[@unit]"}]}
    vars: {result: <item unit="kg">Sand</item>}
  from JSON:
    flow: {steps: [{set: {body: {a: [1, {"@b": '"', $: <}], c: null}}}, {jsonToXml: {root: r}}]}
    vars: {result: {$contains: '?><r><a>1</a><a b="&quot;">&lt;</a><c></c></r>'}}
  filter:
    flow: {namespaces: {u: "urn:n"}, steps: [{filter: "//*:item[exists(@u:unit)]"}]}
    vars: {result: '<item xmlns:n="urn:n" n:unit="kg">Sand</item>'}
  envelope:
    flow: {steps: [{split: {xpath: "//item[not(@*)] | //end", envelope: true, group: 2, steps: [{filter: "count(/order/*)"}], gather: {as: json}}}]}
    vars: {result: [3, 2]}
  gather:
    flow:
      steps:
        - split:
            xpath: //item
            steps: [{set: {body: {$simple: "<n>${property.CamelSplitIndex}</n>"}}}]
            gather: {as: xml, into: /all/parts}
    vars: {result: {$contains: "?><all><parts><n>0</n><n>1</n><n>2</n></parts></all>"}}
  multicast:
    flow:
      steps:
        - multicast:
            branches: [[{filter: /order/id}], [{filter: /order/end}]]
            gather: {as: multimap-each}
    vars:
      result: {$xpath: {"name(/*/*[local-name() = 'Message2']/*)": end}}
  base64:
    flow: {steps: [{base64: encode}, {check: {body: {$contains: PG9yZGVy}}}, {base64: decode}]}
    vars: {result: {$contains: <item>Kies &amp; Öl</item><item>Ton</item><end/></order>}}
steps:
  - start: {}
  - post: {path: /in, body: "${order}", reply: {status: 200, body: "${result}"}}
  - expect: {messages: [{status: completed}]}
