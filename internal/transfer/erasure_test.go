package transfer

import (
	"fmt"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestErasureByHashReachesAWarmNode(t *testing.T) {
	site := apptest.New(t, apptest.Options{})
	db := beside(t, site)
	// The first brings a new salt, and the second has one that the node knows.
	for _, id := range []string{"first", "second"} {
		reader := site.User(id)
		reader.Get("knowposts/feed").Want(200)
		mustImport(t, db, fromText(fmt.Sprintf(`{"type":"erasure","hash":%q}`, model.ErasureHash("SALT", id))))
		site.Sync()
		reader.Get("knowposts/feed").WantError(401, "erased")
	}
	site.User("third").Get("knowposts/feed").Want(200)
}
