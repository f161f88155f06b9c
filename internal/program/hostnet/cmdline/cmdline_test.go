package cmdline_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/program/hostnet/cmdline"
	"github.com/bootvet/bootvet/internal/testkit/debian"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the command lines that are given to nm-initrd-generator")
	count  = flag.Int("lines", 250, "how many they are")
	update = flag.Bool("update", false, "rewrite testdata/answers.tsv")
)

// answer is what comes of a command line.
type answer struct {
	isRefused, hasWarning bool
	// addresses are those of the profiles that are taken, sorted.
	addresses string
}

func read(line string) *hostnet.Host {
	return cmdline.Read([]*source.Node{source.New(source.String, line, source.NewFile("cmdline", line).All())}, true)
}

func compare(t *testing.T, line string, want answer) {
	t.Helper()
	host := read(line)
	faults := append(host.Misfits(nil), host.Faults...)
	isRefused := slices.ContainsFunc(faults, func(f fault.Fault) bool { return f.Severity() == fault.Error })
	var addresses []string
	for _, address := range host.Addresses() {
		addresses = append(addresses, address.Prefix.String())
	}
	slices.Sort(addresses)
	switch got := strings.Join(addresses, " "); {
	case host.Unknown && !isRefused && len(faults) > 0:
	case isRefused != want.isRefused:
		t.Errorf("%s\nrefused: %t, want %t", line, isRefused, want.isRefused)
	case want.hasWarning && len(faults) == 0:
		t.Errorf("%s\nthe generator warns, and the model does not", line)
	case !isRefused && got != want.addresses:
		t.Errorf("%s\naddresses: %q, want %q", line, got, want.addresses)
	}
}

// generate mostly takes the first choice of each part, which is sound.
func generate(random *rand.Rand) string {
	pick := func(choices ...string) string {
		if random.IntN(4) > 0 {
			return choices[0]
		}
		return choices[random.IntN(len(choices))]
	}
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	device := oneOf("eno1", "eno1", "bond0", "bond0.20", "br0", "")
	method := pick("none", "dhcp", "off", "dhcp6", "static", "", "dhcp,dhcp6", "auto6", "on")
	last := pick("", ":192.0.2.53", ":192.0.2.53:[2001:db8::53]", ":9000", ":dns", ":192.0.2.53:dns", ":192.0.2.53:192.0.2.54:1")
	words := []string{"ip=" + oneOf(
		pick("192.0.2.10", "192.0.2.10/25", "", "192.0.2.300")+pick("::", ":", ":::")+pick("192.0.2.1", "", "router", "[2001:db8::1]")+":"+
			pick("255.255.255.0", "26", "", "33", "255.255.0")+pick(":edge:", "::", ":")+device+":"+method+last,
		pick("[2001:db8::a]", "2001:db8::a", "[2001:db8::a/48]")+"::"+pick("[2001:db8::1]", "", "192.0.2.1")+":"+
			pick("64", "", "129")+"::"+device+":"+method+last,
		pick(device+":", "")+oneOf("dhcp", "dhcp6", "none", "static", "link6", "dhcp,dhcp6")+pick("", ":9000"),
	)}
	if strings.HasPrefix(device, "bond0") {
		words = append(words, "bond=bond0:"+pick("eno1,eno2", "eno1")+":"+oneOf("mode=active-backup", "mode=802.3ad", "mode=1", "mode=lacp")+
			pick("", ",miimon=100", ",primary=eno1", ",lacp_rate=fast", ",arp_interval=100", ",miimon=0,updelay=200", ",mii=1")+
			pick("", ":9000", ":big", ":9000:1"))
	}
	words = append(words,
		pick("", "vlan=bond0.20:bond0", "vlan=vlan5000:eno1", "vlan=storage:eno1", "vlan=eno1.7:eno1:1"),
		pick("", "bridge=br0:eno3", "bridge=br0:eno1"),
		pick("", "nameserver=192.0.2.53", "nameserver=192.0.2.53,192.0.2.54", "nameserver=[2001:db8::53]"),
		pick("", "rd.route=198.51.100.0/24:192.0.2.1", "rd.route=198.51.100.0/33:192.0.2.1:eno1", "rd.route=[2001:db8:5::/48]:192.0.2.1"))
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestAgainstGenerator(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(*seed, 0)), t.TempDir()
	var lines []string
	for range *count {
		lines = append(lines, generate(random))
	}
	if err := os.WriteFile(filepath.Join(folder, "lines"), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const script = `set -f; while read -r line; do /usr/libexec/nm-initrd-generator --stdout -- $line; echo @@@; done <lines`
	outputs := strings.Split(debian.Run(t, folder, script), "@@@\n")
	refusal, address := regexp.MustCompile(`(?m)^[\w-]+\.[\w-]+: `), regexp.MustCompile(`(?m)^address\d+=([^,\n]+)`)
	kept := "# What nm-initrd-generator 1.52 said. Written by TestAgainstGenerator with -update.\nrefused\twarned\taddresses\tline\n"
	for i, line := range lines {
		var addresses []string
		for _, match := range address.FindAllStringSubmatch(outputs[i], -1) {
			addresses = append(addresses, match[1])
		}
		slices.Sort(addresses)
		want := answer{refusal.MatchString(outputs[i]), strings.Contains(outputs[i], "<warn>"), strings.Join(addresses, " ")}
		compare(t, line, want)
		if i < 150 {
			kept += fmt.Sprintf("%t\t%t\t=%s\t%s\n", want.isRefused, want.hasWarning, want.addresses, line)
		}
	}
	if *update {
		if err := os.WriteFile("testdata/answers.tsv", []byte(kept), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestKeptAnswers(t *testing.T) {
	rows := 0
	for row := range table.Rows(string(table.Must(os.ReadFile("testdata/answers.tsv")))) {
		compare(t, row.Get("line"), answer{row.Get("refused") == "true", row.Get("warned") == "true", row.Get("addresses")[1:]})
		rows++
	}
	if rows == 0 {
		t.Fatal("no answers are kept")
	}
}

func FuzzRead(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 20 {
		f.Add(generate(random))
	}
	f.Fuzz(func(t *testing.T, line string) {
		if host := read(line); host != nil {
			for _, found := range append(host.Misfits(nil), host.Faults...) {
				if found.At.IsZero() {
					t.Errorf("%q has no place", found.Message)
				}
			}
		}
	})
}
