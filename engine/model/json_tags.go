package model

import "fmt"

// tagged returns the name and the body under which a value that is not plain is written.
func tagged(value Value) (tag string, body Value) {
	switch v := value.(type) {
	case Reference:
		return "$ref", List{String(v.Address.String()), String(v.Property)}
	case SecretName:
		return "$secretName", String(v)
	case Template:
		return "$join", List(v)
	case Encoded:
		return "$encode", List{String(v.Encoding), v.Of}
	case Secret:
		fields := Object{}
		for name, text := range map[string]string{"name": v.Name, "digest": v.Digest, "sealed": v.Sealed} {
			if text != "" {
				fields[name] = String(text)
			}
		}
		return "$secret", fields
	}
	return "$unknown", Bool(true)
}

// untagged is the inverse of tagged.
func untagged(tag string, body Value) (Value, error) {
	list, _ := body.(List)
	var first string
	if len(list) == 2 {
		first, _ = ScalarText(list[0])
	}
	switch fields, _ := body.(Object); {
	case tag == "$ref" && first != "":
		address, err := ParseAddress(first)
		property, _ := ScalarText(list[1])
		return Reference{Address: address, Property: property}, err
	case tag == "$secretName":
		name, _ := ScalarText(body)
		return SecretName(name), nil
	case tag == "$join" && list != nil:
		return Template(list), nil
	case tag == "$encode" && first != "":
		return Encoded{Encoding: Encoding(first), Of: list[1]}, nil
	case tag == "$secret" && fields != nil:
		return Secret{Name: fields.Text("name"), Digest: fields.Text("digest"), Sealed: fields.Text("sealed")}, nil
	case tag == "$unknown":
		return Unknown{}, nil
	}
	return nil, fmt.Errorf("malformed tagged value %q", tag)
}
