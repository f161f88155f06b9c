package container

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
)

func namespaceAdvice(option, value string) string {
	mode, options, hasOptions := strings.Cut(value, ":")
	modes := lists.Get("namespace-modes")
	switch option {
	case "--userns":
		modes += " " + lists.Get("userns-modes")
	case "--ipc":
		modes += " " + lists.Get("ipc-modes")
	}
	switch {
	case !modes.Has(mode):
		if first, _, isJoined := strings.Cut(strings.Replace(mode, "=", ",", 1), ","); isJoined && modes.Has(first) {
			return "put a colon after " + first
		}
		return choose(mode, modes)
	case mode == "container" || mode == "ns":
		return unless(options != "", "write container:NAME or ns:PATH")
	case !hasOptions:
		return ""
	case mode == "auto":
		return unless(allOptions(options, isAutoOption),
			"write size=N, uidmapping=ID:HOST_ID:N or gidmapping=ID:HOST_ID:N, with commas between them")
	case mode == "keep-id":
		return unless(allOptions(options, isKeepIDOption), "write uid=N, gid=N or size=N, with commas between them")
	}
	return "write " + mode + " alone"
}

func allOptions(list string, isSound func(key, value string) bool) bool {
	for option := range strings.SplitSeq(list, ",") {
		if key, value, _ := strings.Cut(option, "="); !isSound(key, value) {
			return false
		}
	}
	return true
}

func isAutoOption(key, value string) bool {
	if key == "uidmapping" || key == "gidmapping" {
		ranges, isSound := parseIDRanges(value)
		return isSound && len(ranges) == 1
	}
	return key == "size" && isID(value)
}

func isKeepIDOption(key, value string) bool {
	return (key == "uid" || key == "gid" || key == "size") && isID(value)
}

func isID(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil
}

// idRange is one mapping of a user namespace.
type idRange struct {
	inside, outside, size uint64
	// isAdjusted is set if a flag or an @ has podman work the range out.
	isAdjusted bool
	word       source.Word
}

// parseIDRanges reads [FLAGS]ID:[@]HOST_ID[:AMOUNT], or several whole triples.
func parseIDRanges(value string) (ranges []idRange, isSound bool) {
	parts := strings.Split(value, ":")
	if len(parts) == 2 {
		parts = append(parts, "1")
	}
	for triple := range slices.Chunk(parts, 3) {
		if len(triple) < 3 {
			return nil, false
		}
		texts := []string{strings.TrimLeft(triple[0], "+ug"), strings.TrimPrefix(triple[1], "@"), triple[2]}
		var numbers [3]uint64
		for i, text := range texts {
			var err error
			if numbers[i], err = strconv.ParseUint(text, 10, 32); err != nil {
				return nil, false
			}
		}
		isAdjusted := !slices.Equal(texts, triple)
		ranges = append(ranges, idRange{inside: numbers[0], outside: numbers[1], size: numbers[2], isAdjusted: isAdjusted})
	}
	return ranges, true
}

// checkIDMap looks for an ID that two ranges map, which the kernel refuses.
func (k *checker) checkIDMap(option string) {
	var ranges []idRange
	for _, value := range k.Values(option) {
		parsed, isSound := parseIDRanges(value.Value)
		if !isSound || !IsPlain(value) || slices.ContainsFunc(parsed, func(r idRange) bool { return r.isAdjusted }) {
			return
		}
		for _, r := range parsed {
			if r.word = value; r.size > 0 {
				ranges = append(ranges, r)
			}
		}
	}
	if !k.reportsOverlap(ranges, "container", func(r idRange) uint64 { return r.inside }) {
		k.reportsOverlap(ranges, "host", func(r idRange) uint64 { return r.outside })
	}
}

func (k *checker) reportsOverlap(ranges []idRange, side string, start func(idRange) uint64) bool {
	slices.SortStableFunc(ranges, func(a, b idRange) int { return cmp.Compare(start(a), start(b)) })
	for i := 1; i < len(ranges); i++ {
		if before, r := ranges[i-1], ranges[i]; start(r) < start(before)+before.size {
			message := fmt.Sprintf("both %s and %s map the ID %d of the %s",
				say.Quote(before.word.Value), say.Quote(r.word.Value), start(r), side)
			f := k.refuses(BadValue, r.word, message, "", "split the wider range around the other")
			f.Effect = "the kernel refuses the map, and the container does not start"
			return true
		}
	}
	return false
}
