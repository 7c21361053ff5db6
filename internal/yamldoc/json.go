package yamldoc

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// FromJSON reads valid JSON, keeping the order of keys. No string counts as Templated.
func FromJSON(raw []byte) *Node {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return jsonValue(decoder)
}

func jsonValue(decoder *json.Decoder) *Node {
	token, _ := decoder.Token() // At the end of the input there is no token, which reads as null.
	switch token := token.(type) {
	case string:
		return &Node{Kind: String, Text: token}
	case bool:
		return &Node{Kind: Bool, Text: strconv.FormatBool(token)}
	case json.Number:
		if _, ok := parseInt(token.String()); ok {
			return &Node{Kind: Int, Text: token.String()}
		}
		value, _ := token.Float64()
		return &Node{Kind: Float, Text: strconv.FormatFloat(value, 'e', 17, 64)}
	case json.Delim:
		node := &Node{Kind: List}
		if token == '{' {
			node.Kind = Map
		}
		for decoder.More() {
			if node.Kind == Map {
				node.Keys = append(node.Keys, jsonValue(decoder).Text)
			}
			node.Items = append(node.Items, jsonValue(decoder))
		}
		_, _ = decoder.Token() // The closing bracket.
		return node
	}
	return &Node{}
}
