package quadlet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
)

// user adds the account that the container runs as.
func (c *command) user() {
	user, group := c.get("User"), c.get("Group")
	switch {
	case user.Value != "" && group.Value != "":
		c.option("--user", user.with(concat(user.Word, prefixed(":", group.Word))))
	case user.Value != "":
		c.option("--user", user)
	case group.Value != "":
		c.lacks("User", group.key.Span(), "Group= cannot be used without User=", "add User=")
	}
}

// userNamespace adds the options that map IDs.
func (c *command) userNamespace() {
	before := len(c.argv)
	c.optionIfGiven("--userns", "UserNS")
	c.option("--uidmap", c.words("UIDMap", asList)...)
	c.option("--gidmap", c.words("GIDMap", asList)...)
	c.optionIfGiven("--subuidname", "SubUIDMap")
	c.optionIfGiven("--subgidname", "SubGIDMap")
	if len(c.argv) == before {
		c.remap()
		return
	}
	for _, key := range [...]string{"RemapUsers", "RemapUid", "RemapGid"} {
		if old := c.get(key); old.isSet() {
			c.refuse(old.key.Span(), "the deprecated "+key+"= cannot be used beside UserNS=, UIDMap= and their like", "remove it")
			return
		}
	}
}

// remap adds the options for the deprecated Remap keys.
func (c *command) remap() {
	uids, gids := c.words("RemapUid", asList), c.words("RemapGid", asList)
	var mode value
	if e := c.input.last(c.kind, "RemapUsers"); e != nil {
		mode = value{e.value, e.key}
	}
	switch mode.Value {
	case "":
		if ids := slices.Concat(uids, gids); len(ids) > 0 {
			c.lacks("RemapUsers", ids[0].key.Span(), ids[0].setting()+" cannot be used without RemapUsers=",
				"add RemapUsers=, or write UserNS=")
		}
	case "manual":
		if c.kind == "Kube" {
			c.refuse(mode.Span(), "RemapUsers=manual is not supported in [Kube]", "write UserNS=")
		}
		c.option("--uidmap", uids...)
		c.option("--gidmap", gids...)
	case "auto":
		options := slices.Concat(allAfter("uidmapping=", uids), allAfter("gidmapping=", gids))
		if size := c.get("RemapUidSize"); size.isSet() && c.number(size).Value != "0" {
			options = append(options, size.with(c.number(size)).after("size="))
		}
		c.remapOption(mode, options)
	case "keep-id":
		if !c.User && !c.does(keepsIDForRoot) {
			c.refuse(mode.Span(), "RemapUsers=keep-id is only for a user's services", "write UserNS=keep-id")
		}
		for _, ids := range [...][]value{uids, gids} {
			if len(ids) > 1 {
				c.refuse(ids[1].Span(), "RemapUsers=keep-id takes only one value in "+ids[1].setting(), "remove the others")
			}
		}
		c.remapOption(mode, slices.Concat(allAfter("uid=", uids), allAfter("gid=", gids)))
	default:
		c.refuse(mode.Span(), say.Quote(mode.Value)+" is not a valid value of RemapUsers=",
			say.Choose(mode.Value, []string{"auto", "keep-id", "manual"}))
	}
}

func (c *command) remapOption(mode value, options []value) {
	if len(options) > 0 {
		mode.Word = concat(mode.Word, commaList(options).after(":").Word)
	}
	if c.writes(separatesValues) {
		c.option("--userns", mode)
	} else {
		c.values(mode.after("--userns="))
	}
}

func allAfter(prefix string, values []value) (all []value) {
	for _, v := range values {
		all = append(all, v.after(prefix))
	}
	return all
}
