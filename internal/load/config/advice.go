package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// What spec 2 objects to, in its own words.
var (
	errNoFilesystem      = errors.New("no filesystem specified")
	errUnknownFilesystem = errors.New("the entry references a nonexistent filesystem")
	errNetworkdExtension = errors.New("invalid networkd unit extension")
)

// advice says what to write instead, for each error of Ignition's validation.
var advice = []struct {
	err  error
	hint string
}{
	{errUnknownFilesystem, "write filesystem: root, or define that name in storage.filesystems"},
	{errNoFilesystem, "add filesystem: root, which spec 2 needs on every entry"},
	{ignerrors.ErrDuplicate, "keep one of the two entries; to add to a file, use append in the same entry"},
	{ignerrors.ErrCompressionInvalid, "write gzip, or leave compression out"},
	{ignerrors.ErrFileUsedSymlink, "write the path that the link leads to"},
	{ignerrors.ErrDirectoryUsedSymlink, "write the path that the link leads to"},
	{ignerrors.ErrLinkUsedSymlink, "write the path that the link leads to"},
	{ignerrors.ErrLinkTargetRequired, "add target"},
	{ignerrors.ErrHardLinkToDirectory, "make it a symbolic link, by leaving hard out"},
	{ignerrors.ErrHardLinkSpecifiesOwner, "set the owner on the file that it links to"},
	{ignerrors.ErrDiskDeviceRequired, "add device, such as /dev/disk/by-id/coreos-boot-disk"},
	{ignerrors.ErrPartitionNumbersCollide, "give each partition its own number"},
	{ignerrors.ErrPartitionsOverlap, "start each partition at or after startMiB + sizeMiB of the one before"},
	{ignerrors.ErrOverwriteAndNilSource, `add contents.source ("data:," for an empty file), or remove overwrite`},
	{ignerrors.ErrVerificationAndNilSource, "add source, or remove verification"},
	{ignerrors.ErrFilesystemInvalidFormat, "write ext4, xfs, btrfs, vfat or swap"},
	{ignerrors.ErrLabelNeedsFormat, "add format"},
	{ignerrors.ErrFormatNilWithOthers, "add format, such as xfs"},
	{ignerrors.ErrFileIllegalMode, "write permission bits only: 0644 in YAML, which is 420 in JSON"},
	{ignerrors.ErrBothIDAndNameSet, "keep either id or name"},
	{ignerrors.ErrLabelContainsColon, "remove the colon"},
	{ignerrors.ErrNoPath, "add the absolute path; check that it is not nested under another key"},
	{ignerrors.ErrPathRelative, "start the path with /"},
	{ignerrors.ErrDirtyPath, "remove the trailing slash, doubled slash, . or .. from the path"},
	{ignerrors.ErrPartitionsOverwritten, "put the filesystem on a partition, as /dev/disk/by-partlabel/LABEL"},
	{ignerrors.ErrFilesystemImplicitWipe, "remove wipeTable to keep the data; set wipeFilesystem only if it may all be erased"},
	{ignerrors.ErrUnrecognizedRaidLevel, "write linear, raid0, raid1, raid4, raid5, raid6 or raid10"},
	{ignerrors.ErrShouldNotExistWithOthers, "give only number and wipePartitionEntry with shouldExist: false"},
	{ignerrors.ErrZeroesWithShouldNotExist, "give the other partitions their startMiB and sizeMiB"},
	{ignerrors.ErrNeedLabelOrNumber, "add label or number"},
	{ignerrors.ErrDuplicateLabels, "give each partition its own label"},
	{ignerrors.ErrInvalidProxy, "start the proxy's URL with http:// or https://"},
	{ignerrors.ErrPathConflictsSystemd, "give the unit under either systemd.units or storage, not both"},
	{ignerrors.ErrInvalidSystemdExt, "end the name with its unit type, such as .service or .timer"},
	{ignerrors.ErrInvalidSystemdDropinExt, "end the drop-in's name with .conf"},
	{ignerrors.ErrSourceRequired, "add source"},
	{ignerrors.ErrInvalidScheme, `give a URL with a scheme that this spec has; inline text starts with "data:,"`},
	{ignerrors.ErrInvalidUrl, `give a URL on one line; inline text starts with "data:," and is percent-encoded`},
	{ignerrors.ErrUnsupportedSchemeForHTTPHeaders, "remove httpHeaders, or use an http or https source"},
	{ignerrors.ErrHashMalformed, "write sha512- or sha256- and then the hex digest"},
	{ignerrors.ErrHashWrongSize, "write the whole hex digest, of the function that the prefix names"},
	{ignerrors.ErrHashUnrecognized, "use sha512, or from spec 3.1.0 on sha256"},
	{ignerrors.ErrModeSpecialBits, "set the bit at boot with tmpfiles.d, or outside a MachineConfig use spec " + NewestSpec.String()},
	{ignerrors.ErrLabelTooLong, "shorten the label"},
	{ignerrors.ErrExt4LabelTooLong, "shorten the label"},
	{ignerrors.ErrBtrfsLabelTooLong, "shorten the label"},
	{ignerrors.ErrXfsLabelTooLong, "shorten the label"},
	{ignerrors.ErrSwapLabelTooLong, "shorten the label"},
	{ignerrors.ErrVfatLabelTooLong, "shorten the label"},
	{ignerrors.ErrLuksLabelTooLong, "shorten the label"},
}

// namedKeys are the keys in those errors and hints that Butane spells differently.
var namedKeys = []string{
	"startMiB", "sizeMiB", "wipeTable", "wipeFilesystem", "wipePartitionEntry", "shouldExist", "mountOptions", "httpHeaders",
}

// objection is one entry of the report of Ignition's validation.
type objection struct {
	// reason is in Ignition's words, by which alone its report tells errors apart.
	reason string
	fatal  bool
	at     source.Span
	path   string
	entry  source.Field
}

func (o objection) is(err error) bool { return o.reason == err.Error() }

// object adds the fault for an objection.
func (c *Config) object(o objection) {
	reason := o.reason
	hint := fmt.Sprintf("change it as spec %s requires", cmp.Or(c.Spec, NewestSpec))
	for _, row := range advice {
		if o.is(row.err) {
			hint = row.hint
		}
	}
	if c.Transpiled {
		for _, key := range namedKeys {
			reason = strings.ReplaceAll(reason, key, ButaneSpelling(key))
			hint = strings.ReplaceAll(hint, key, ButaneSpelling(key))
		}
	}
	f := fault.Fault{
		Code:    Doubtful,
		At:      o.at,
		Field:   o.entry,
		Subject: o.path,
		Outcome: fault.Unintended,
		Message: c.spell(o.path) + quotedName(o.entry.Value) + ": " + reason,
		Hint:    hint,
	}
	if !o.fatal {
		c.add(f)
		return
	}
	f.Code = Invalid
	c.refuse(f)
}

// quotedName returns a value, or the name of an entry, in brackets to follow its path.
func quotedName(value *source.Node) string {
	if value.Is(source.Map) {
		value = cmp.Or(value.Get("path"), value.Get("name"), value.Get("device"))
	}
	if value == nil || value.Value == "" || value.Span().IsSecret() {
		return ""
	}
	return " (" + say.Quote(value.Value) + ")"
}
