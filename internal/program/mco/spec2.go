package mco

import "github.com/bootvet/bootvet/internal/text/source"

// spec2 finds what only the config as written shows, and its translation to spec 3 does not.
func (c checker) spec2(root *source.Node) {
	if networkd := root.Field("networkd"); len(networkd.Value.Get("units").List()) > 0 {
		c.untranslatable(networkd.Key.Span(), "networkd", "")
	}
	storage := root.Get("storage")
	for _, filesystem := range storage.Get("filesystems").List() {
		if name := filesystem.Get("name"); name.Str() != "root" {
			c.untranslatable(filesystem.Nearest("name"), "filesystem", name.Str())
		}
	}
	for _, disk := range storage.Get("disks").List() {
		for _, partition := range disk.Get("partitions").List() {
			c.spec2Partition(partition)
		}
	}
	for _, file := range storage.Get("files").List() {
		c.spec2File(file)
	}
}

func (c checker) spec2Partition(partition *source.Node) {
	for _, key := range [...]string{"size", "start"} {
		if f := partition.Field(key); f.Value.IsSet() && f.Value.Value != "0" {
			c.untranslatable(f.Key.Span(), "the deprecated partition field "+key, "")
		}
	}
}

func (c checker) spec2File(file *source.Node) {
	url := file.Get("contents", "source")
	if url.Str() != "" || file.Get("append").IsTrue() || url == nil && c.object.Partial {
		return
	}
	c.add(draft{
		code:     EmptySource,
		at:       file.Nearest("contents", "source"),
		response: degrades,
		field:    "contents.source",
		path:     file.Get("path").Str(),
		reason:   "is empty or missing, which is no data URL",
	})
}

func (c checker) untranslatable(at source.Span, field, value string) {
	c.add(draft{
		code:   Spec2Feature,
		at:     at,
		field:  field,
		value:  value,
		reason: "cannot be converted from spec 2 to spec 3",
		in:     mergesByKey.In,
	})
}
