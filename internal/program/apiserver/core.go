package apiserver

import (
	"encoding/base64"
	"fmt"
	"net"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (v *validator) core(root field) {
	switch v.Kind {
	case "Pod":
		v.pod(root.get("spec"))
	case "Service":
		v.service(root.get("spec"))
	case "ConfigMap":
		v.data(root.get("data"), root.get("binaryData"))
	case "Secret":
		v.data(root.get("stringData"), root.get("data"))
		v.secretType(root)
	}
}

func (v *validator) service(spec field) {
	v.code = Selector
	v.labels(spec.get("selector"))
	v.code = Service
	kind, address, ports := spec.get("type"), spec.get("clusterIP"), spec.get("ports")
	switch {
	case kind.unknown() || address.unknown():
	case kind.Str() == "ExternalName":
		v.require(spec.get("externalName"), "add the host name that the Service stands for")
	case address.Str() == "None" && (kind.Str() == "NodePort" || kind.Str() == "LoadBalancer"):
		v.refuse(address, "may not be None for the type "+kind.Value, "remove it, or use the type ClusterIP")
	case address.Str() == "None":
	case address.Str() != "" && net.ParseIP(address.Value) == nil:
		v.refuse(address, say.Quote(address.Value)+" is not an IP address", "write an address or None, or leave it out")
	default:
		v.require(ports, "add a port, or make the Service headless with clusterIP: None")
	}
	v.distinct(ports, "name", map[string]bool{})
	for port := range ports.items() {
		v.port(port.get("port"))
		v.dnsLabel(port.get("name"))
		v.portName(port.get("targetPort"))
		if len(ports.Items) > 1 {
			v.require(port.get("name"), "name each port of a Service that has several")
		}
		if number, _ := port.Get("nodePort").Int(); number != 0 && (kind.empty() || kind.Str() == "ClusterIP") {
			v.lack(port.get("nodePort"), "may not be used when the type is ClusterIP", "add type: NodePort, or remove it")
		}
	}
}

// mostDataBytes is the limit on what a Secret or ConfigMap holds.
const mostDataBytes = 1 << 20

func (v *validator) data(plain, encoded field) {
	v.code = Data
	size := 0
	for _, set := range [...]field{plain, encoded} {
		for _, entry := range set.Entries() {
			key := entry.Key.Value
			length := len(entry.Value.Value)
			if !label.IsDataKey(key) {
				v.refuse(set.keyOf(entry), "has the invalid key "+say.Quote(key),
					"use only letters, digits, '-', '_' and '.' in a key")
			}
			if set.Node == encoded.Node {
				length = base64.StdEncoding.DecodedLen(length - strings.Count(entry.Value.Value, "\n"))
			}
			if size <= mostDataBytes && size+length > mostDataBytes {
				v.refuse(set, fmt.Sprintf("is too long: the limit is %d bytes", mostDataBytes), "split it over several objects")
			}
			size += length
		}
	}
}

func (v *validator) secretType(root field) {
	kind := root.get("type")
	var keys []string
	switch kind.Str() {
	case "kubernetes.io/tls":
		keys = []string{"tls.crt", "tls.key"}
	case "kubernetes.io/ssh-auth":
		keys = []string{"ssh-privatekey"}
	case "kubernetes.io/dockercfg":
		keys = []string{".dockercfg"}
	case "kubernetes.io/dockerconfigjson":
		keys = []string{".dockerconfigjson"}
	case "kubernetes.io/service-account-token":
		account := root.get("metadata").get("annotations").get("kubernetes.io/service-account.name")
		v.require(account, "name the service account in that annotation")
	}
	plain, encoded := root.get("stringData"), root.get("data")
	if plain.HasUnknown() || encoded.HasUnknown() {
		return
	}
	for _, key := range keys {
		value := plain.get(key)
		if value.Node == nil {
			value = encoded.get(key)
		}
		isAuthFile := key == ".dockercfg" || key == ".dockerconfigjson"
		if value.Node == nil {
			v.lack(kind, fmt.Sprintf("%s requires the key %s in data", kind.Value, key), "add "+key+", or use the type Opaque")
		} else if isAuthFile && value.Is(source.String) && !holdsJSON(value) {
			v.refuse(value, "does not hold a JSON object",
				"give the whole registry auth file, in base64 once under data or plain under stringData")
		}
	}
}

// holdsJSON reports whether a Secret's value is a JSON object. Bad base64 is the schema's to report.
func holdsJSON(value field) bool {
	text := value.Value
	if value.parent.name == "data" {
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return true
		}
		text = string(decoded)
	}
	parsed, err := source.ParseJSON(source.Builtin("", text))
	return err == nil && parsed.Is(source.Map)
}
