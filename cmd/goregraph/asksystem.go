package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/goregraph/goregraph/artifacts/plain"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/cmd/goregraph/internal/drift"
	"github.com/goregraph/goregraph/stages"
)

func systemFlag() cli.Flag {
	return &cli.StringFlag{Name: "workspace", Usage: "take `DIR` for the workspace's root; a relative one starts at the path"}
}

// systemInquiry is one question to the widest system around a folder.
type systemInquiry struct {
	*system.View
	limit     int
	freshness freshness
}

// askSystem is ask for the questions that span services.
func askSystem(c *cli.Context, dir string, question func(*systemInquiry) (answer, error)) error {
	format, limit, err := answerShape(c)
	if err != nil {
		return err
	}
	view, err := stages.OpenSystem(dir, c.String("workspace"))
	if err != nil {
		return err
	}
	defer view.Close()
	q := &systemInquiry{View: view, limit: limit}
	q.freshness = oncePerCall(c.Context, &view.Manifest, func() freshness { return systemFreshness(c, view) })
	result, err := question(q)
	if err != nil || result == nil {
		return err
	}
	head := result.head()
	if head.Schema, head.Command, head.Freshness = schema.Version, c.Command.Name, q.freshness; head.Status == "" {
		head.Status = "ok"
	}
	if warning := q.staleWarning(); warning != "" && format != "json" {
		fmt.Fprintf(c.App.Writer, "Warning: %s\n\n", warning)
	}
	if err := show(c, format, result); err != nil || head.Status == "ok" {
		return err
	}
	return errReported
}

func systemFreshness(c *cli.Context, view *system.View) freshness {
	if c.Bool("no-verify") {
		return freshness{State: "unknown", Reason: "the sources were not checked"}
	}
	switch found, err := drift.Of(c.Context, view); {
	case err != nil:
		return freshness{State: "stale", Reason: err.Error()}
	case found.Reason != "":
		return freshness{State: "stale", Reason: found.Reason, Changes: found.Changes}
	}
	return freshness{State: "current"}
}

func (q *systemInquiry) staleWarning() string {
	if q.freshness.State != "stale" {
		return ""
	}
	return fmt.Sprintf("the index is stale: %s. Run: %s", plain.Code(q.freshness.Reason), plain.Code(drift.Remedy(q.View)))
}
