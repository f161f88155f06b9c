package config

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// configValues is what a config is charged beside its own values, since even an empty one takes work.
const configValues = 1000

// admitChild charges the text of a config to merge before it is parsed, since gzip inside gzip multiplies at each level.
func (l *Loader) admitChild(parent *Config, url *source.Node, payload Payload, depth int) bool {
	if depth == 0 && !payload.Gzipped {
		return true
	}
	if l.mergedValues > source.MaxValues {
		// One fault stands for all that are past the limit.
		return false
	}
	l.mergedValues += strings.Count(payload.Text.Data, ",") + strings.Count(payload.Text.Data, `":`)
	if depth > 0 {
		l.mergedValues += configValues
	}
	if l.mergedValues > source.MaxValues {
		message := fmt.Sprintf("the cluster's merged configs are past the limit of %d keys and values", source.MaxValues)
		parent.add(Limit(url.Span(), message))
	}
	return l.mergedValues <= source.MaxValues
}

// admitShared charges a config that is read once, and merged as often as it is named, with all that it merges in turn.
func admitShared(parent *Config, url *source.Node, child *Config) bool {
	if parent.sharedValues > source.MaxValues {
		return false
	}
	parent.sharedValues += child.values()
	if parent.sharedValues > source.MaxValues {
		parent.add(Limit(url.Span(), fmt.Sprintf("the merges multiply past the limit of %d keys and values", source.MaxValues)))
		// What merges this config would only meet the limit again.
		parent.Merges = nil
	}
	return parent.sharedValues <= source.MaxValues
}

// values counts those of a config and of all that it merges, each as often as it is merged.
func (c *Config) values() int {
	if c.counted > 0 {
		return c.counted
	}
	c.counted = configValues
	for range c.Tree.Walk() {
		c.counted++
	}
	for _, child := range c.Merges {
		c.counted += child.values()
	}
	if c.Replacement != nil {
		c.counted += c.Replacement.values()
	}
	return c.counted
}
