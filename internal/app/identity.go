package app

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/store"
)

const (
	// A node refreshes its identity soon after a sign of a failover or a restore, and otherwise seldom,
	// to keep an idle node quiet.
	identityPoll    = 500 * time.Millisecond
	identityRefresh = 30 * time.Second
	// identityTimeout bounds the wait for the database, whose connection for polls is borrowed.
	identityTimeout = 2 * time.Second
	// localOwner owns the images inside a data folder. They are copied and moved with its database.
	localOwner = "the database beside this folder"
)

// identity keeps a site apart from its copies: in Redis, in the image store, and in what it signs.
type identity struct {
	store.Identity
	db     *store.Store
	logger *slog.Logger
	// now is set if the site has no token secret, and so rotates its keys.
	now func() time.Time
	// images is nil if the site takes none.
	images *blob.Owned

	// mu guards checked, the instance for which the images' owner was last read.
	mu      sync.Mutex
	checked string
}

func openIdentity(ctx context.Context, config Config, db *store.Store, hasSecret bool, logger *slog.Logger) (id *identity, err error) {
	id = &identity{db: db, logger: logger}
	if id.Identity, err = db.Identify(ctx); err != nil {
		return nil, err
	}
	if !hasSecret {
		if id.now = config.Now; id.now == nil {
			id.now = time.Now
		}
		return id, db.RotateKeys(ctx, id.now)
	}
	return id, nil
}

// protectImages keeps the site from deleting images that are another's.
func (id *identity) protectImages(images blob.Store, config Config) blob.Store {
	if config.imagesInData() {
		id.images = blob.Own(images, localOwner, func(context.Context) (string, error) { return localOwner, nil }, true)
	} else {
		id.images = blob.Own(images, id.Instance, id.instance, !id.Copied)
	}
	return id.images
}

func (id *identity) instance(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	return id.db.KeepIdentity(ctx, id.Identity)
}

// imagesInData reports whether the images are inside a SQLite site's data folder. A link may lead anywhere.
func (c Config) imagesInData() bool {
	images, imagesErr := filepath.Abs(c.blobLocation())
	inside, insideErr := filepath.Abs(ImageDir(c.Data))
	info, err := os.Lstat(inside)
	linked := err == nil && info.Mode()&fs.ModeSymlink != 0
	return c.DB == "" && imagesErr == nil && insideErr == nil && images == inside && !linked
}

// startRefreshing refreshes the identity until stop is called. The database and the image store each have a
// loop, so that neither waits out the other's outage. changes counts the signs of a failover or a restore.
func (id *identity) startRefreshing(changes func() uint64) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, refresh := range []func(context.Context) error{id.refreshKeys, id.refreshOwner} {
		running.Go(func() {
			for failing := false; ctx.Err() == nil; {
				seen, refreshed := changes(), time.Now()
				err := refresh(ctx)
				if err != nil && !failing && ctx.Err() == nil {
					id.logger.Warn("cannot refresh what tells the site from its copies", "error", err)
				}
				failing = err != nil
				for due := false; !due && ctx.Err() == nil; {
					select {
					case <-ctx.Done():
					case <-time.After(identityPoll):
					}
					due = failing || changes() != seen || time.Since(refreshed) > identityRefresh
				}
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (id *identity) refreshKeys(ctx context.Context) error {
	if id.now == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	return id.db.RotateKeys(ctx, id.now)
}

func (id *identity) refreshOwner(ctx context.Context) error {
	id.mu.Lock()
	defer id.mu.Unlock()
	instance, err := id.instance(ctx)
	if err != nil || id.images == nil || instance == id.checked {
		return err
	}
	if err := id.images.Check(ctx); errors.Is(err, blob.ErrNotOwner) {
		id.logger.Warn(err.Error())
	} else if err != nil {
		return err
	}
	id.checked = instance
	return nil
}

// RefreshIdentity does now what a node does from time to time to stay apart from copies of its site.
func (a *App) RefreshIdentity(ctx context.Context) error {
	return cmp.Or(a.identity.refreshKeys(ctx), a.identity.refreshOwner(ctx))
}

// ClaimImages makes a site the owner of its image store, in place of any other.
func ClaimImages(ctx context.Context, config Config, db *store.Store) error {
	location := config.blobLocation()
	if location == "" {
		return errors.New("name the folder or bucket with --blobs")
	}
	images, err := blob.Open(ctx, location, blob.Options{})
	if err != nil {
		return err
	}
	id, err := db.Identify(ctx)
	if err != nil {
		return err
	}
	if config.imagesInData() {
		id.Instance = localOwner
	}
	if err := blob.Claim(ctx, images, id.Instance); err != nil {
		return err
	}
	return db.SetCopied(ctx, false)
}
