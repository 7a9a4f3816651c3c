// Code generated from the OpenAPI document by "npm run generate". DO NOT EDIT.

export interface paths {
    "/api/v1/knowposts/feed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Published public posts, newest first. Takes at most one of tag, author and sort, or space with or without sort. */
        get: operations["getFeed"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/mine": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The caller's posts of any visibility, pinned first, or their drafts. */
        get: operations["getMine"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/favorites": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What the caller faved and may still see, latest fav first. */
        get: operations["getFavorites"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/following": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Posts of those whom the caller follows and of the caller's spaces, newest first. */
        get: operations["getFollowingFeed"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/batch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Those of the posts that the caller may see, in the order asked. */
        get: operations["getBatch"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/detail/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One post. A hidden post and a missing one get the same 404. */
        get: operations["getPost"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/{id}/content": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A post's Markdown. Follow a detail's contentUrl, whose query gives access to a restricted post. */
        get: operations["getContent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create a post, published unless it is a draft. */
        post: operations["createPost"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/drafts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create an empty draft. */
        post: operations["createDraft"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a post for good. */
        delete: operations["deletePost"];
        options?: never;
        head?: never;
        /**
         * Change a post. An absent or null field is left alone. A moderator may send tags, space and locked for anyone's.
         * @description Only a moderator can move a post that is taken down, or locked by a moderator. Its author gets 403, with the reason locked and the field space.
         */
        patch: operations["editPost"];
        trace?: never;
    };
    "/api/v1/knowposts/{id}/publish": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Publish a draft. It needs a title. A post that is already published is left alone, whatever the revision. */
        post: operations["publishPost"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/{id}/top": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Pin or unpin a post. */
        patch: operations["pinPost"];
        trace?: never;
    };
    "/api/v1/knowposts/{id}/visibility": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Choose who may see a post. */
        patch: operations["setVisibility"];
        trace?: never;
    };
    "/api/v1/knowposts/{id}/report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Report a post to the moderators, with a copy of its text. A second report adds its reason and reopens the first. */
        post: operations["reportPost"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/{id}/comments": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        /**
         * A post's top-level comments, each with its first 3 replies.
         * @description A page ends early at 2 MiB, so only a null nextCursor marks the end.
         */
        get: operations["getComments"];
        put?: never;
        /** Comment on a post, or reply to a comment. 403 on a locked post, or in reply to someone across a block. */
        post: operations["createComment"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/comments/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        /** One comment. A missing one, and one under a post that the caller may not see, get the same 404. */
        get: operations["getComment"];
        put?: never;
        post?: never;
        /** Delete a comment, as its author or the post's. */
        delete: operations["deleteComment"];
        options?: never;
        head?: never;
        /** Change the caller's comment. An absent or null field is left alone. */
        patch: operations["editComment"];
        trace?: never;
    };
    "/api/v1/comments/{id}/replies": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A top-level comment's replies, oldest first. */
        get: operations["getReplies"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/comments/{id}/report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Report a comment, as a post is reported. */
        post: operations["reportComment"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/counter/knowpost/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A post's likes and favs. */
        get: operations["getCounts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/action/like": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Like a post or a comment. */
        post: operations["like"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/action/unlike": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a like back. */
        post: operations["unlike"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/action/fav": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add a post to the caller's favourites. */
        post: operations["fav"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/action/unfav": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a fav back. */
        post: operations["unfav"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/action/react": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add a reaction of any kind. It replaces the caller's reaction of a kind in the same group. */
        post: operations["react"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/action/unreact": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a reaction back. */
        post: operations["unreact"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/reactions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The kinds that --reactions gives this site. */
        get: operations["getReactionKinds"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/{id}/likes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Those who like a post, latest first, for its author and moderators. */
        get: operations["getLikes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/storage/presign": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Get an address to which an image or a body can be put. */
        post: operations["presign"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/files/{key}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                key: string;
            };
            cookie?: never;
        };
        /** An uploaded PNG, JPEG, GIF or WebP. That of a post which not everyone may see is 404 without the post's signature. */
        get: operations["getImage"];
        /** Put the bytes to a putUrl, whose query gives access. An image may be 10 MiB, and a body 1 MiB. */
        put: operations["upload"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/knowposts/{id}/content/confirm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make an upload the post's body. */
        post: operations["confirmContent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/auth/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The caller's role and profile, which is made from the token if they are new. */
        get: operations["getMe"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/profile": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Change the caller's profile. An absent or null field is left alone. */
        patch: operations["editProfile"];
        trace?: never;
    };
    "/api/v1/profile/avatar": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Upload the caller's avatar. */
        post: operations["setAvatar"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/follow": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Follow a user, or ask to if they have approveFollows. An unknown one is 404, oneself 400, and across a block 403. */
        post: operations["follow"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/unfollow": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop following a user, or withdraw the request. */
        post: operations["unfollow"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/block": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Block a user, which ends follows and requests both ways. */
        post: operations["block"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/unblock": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Lift a block. */
        post: operations["unblock"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Accept a request, or approve a follower, who then reads all the caller's followers posts. */
        post: operations["approveFollower"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/remove": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Turn a request down, or remove a follower. */
        post: operations["removeFollower"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/blocks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Those whom the caller blocks, latest first. */
        get: operations["getBlocks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/requests": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Those who wait to follow the caller, latest first. */
        get: operations["getFollowRequests"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The follows, request and block between the caller and a user. */
        get: operations["getRelation"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/users/{userId}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A user's profile and totals. An unknown, suspended or erased user gets the same 404. */
        get: operations["getUser"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/users/{userId}/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A user's own data, for themselves, an admin or a service. An admin's leaves out private posts, drafts and favs. */
        get: operations["exportUser"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/counter": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A user's totals. */
        get: operations["getUserCounts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/following": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Those whom a user follows, latest first. */
        get: operations["getFollowing"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/relation/followers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A user's followers, latest first. */
        get: operations["getFollowers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The spaces that the caller may read, oldest first. */
        get: operations["getSpaces"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["spaceId"];
            };
            cookie?: never;
        };
        /** One space. A missing one, and one that the caller may not read, get the same 404. */
        get: operations["getSpace"];
        /** Create or change a space, as an admin. Creating needs read; after that, an absent or null field is left alone. */
        put: operations["putSpace"];
        post?: never;
        /** Delete a space that holds no post or draft, as an admin. */
        delete: operations["deleteSpace"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{id}/members": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A space's members, latest first. */
        get: operations["getMembers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{id}/members/{userId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["spaceId"];
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        get?: never;
        /** Add a member or change their role, as an admin or the space's moderator. Anyone may join a space that anyone may read. */
        put: operations["putMember"];
        post?: never;
        /** Remove a member, as an admin or the space's moderator. Anyone may leave. */
        delete: operations["removeMember"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/notifications": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The caller's notifications of the last 90 days, latest first. */
        get: operations["getNotifications"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/notifications/unread": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** How many of the caller's notifications are unread, up to 100. */
        get: operations["getUnreadCount"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/notifications/read": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Mark notifications as read. What came after upTo stays unread. */
        post: operations["readNotifications"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The site's events in commit order, for a service. They are kept for 7 days; an older cursor gets 410. */
        get: operations["getEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/live": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A stream of server-sent events about lists, posts and notifications. It carries ids and counts, never text. */
        get: operations["getLive"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/posts/{id}/takedown": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hide a post from all but its author and moderators, and close its reports. */
        post: operations["takeDown"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/posts/{id}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Undo a post's takedown. */
        post: operations["restore"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/posts/{id}/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Close a post's reports. */
        post: operations["dismiss"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/posts/{id}/pin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Pin a published public post in its space, or with none in the public feed. Each holds 20. */
        post: operations["pinInFeed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/posts/{id}/unpin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Undo a moderator's pin. */
        post: operations["unpinInFeed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/comments/{id}/takedown": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a comment down, and close its reports. */
        post: operations["takeDownComment"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/comments/{id}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Undo a comment's takedown. */
        post: operations["restoreComment"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/comments/{id}/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Close a comment's reports. */
        post: operations["dismissComment"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/reports": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Reports, newest first. A space's moderator gets those of their spaces. */
        get: operations["getReports"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/reports/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One report, with its copies uncut. */
        get: operations["getReport"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/cases": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Open reports grouped by what they report, most reporters first. A page ends early once it holds 2 MiB of text. */
        get: operations["getCases"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/takedowns": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The posts and comments that are taken down, latest first. */
        get: operations["getTakedowns"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What moderators and admins did, newest first. */
        get: operations["getAudit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The suspended users. */
        get: operations["getSuspendedUsers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/users/{userId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        /** A user's profile and totals, even while they are suspended. */
        get: operations["getAccount"];
        /** Suspend a user or lift that, or as an admin change their profile. Creates an unseen user. An absent or null field is left alone. */
        put: operations["editUser"];
        post?: never;
        /** Erase a user and all that they made, as an admin. */
        delete: operations["eraseUser"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/admin/stats": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** This node's figures, for admins. They work in a database outage. */
        get: operations["getStats"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Prometheus metrics, for an admin's token or a metrics token. */
        get: operations["getMetrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/debug/pprof/": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The list of Go profiles, for admins. */
        get: operations["listProfiles"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/debug/pprof/{profile}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A Go profile, for admins. */
        get: operations["getProfile"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** 200 while the process runs. */
        get: operations["getHealth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** 200 while the node can answer reads. */
        get: operations["getReadiness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** This description. */
        get: operations["getOpenAPI"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description A positive 64-bit number in decimal. Requests may also send it as a JSON number. */
        PostId: string;
        /** @description The sub claim of the user's tokens; at most 128 bytes. */
        UserId: string;
        /** @description As a post's id, but counted apart: a comment and a post may have the same. */
        CommentId: string;
        /** @description Chosen by the application; at most 128 bytes. */
        SpaceId: string;
        /** @enum {string} */
        Role: "user" | "moderator" | "admin" | "service";
        /** @enum {string} */
        Visibility: "public" | "unlisted" | "followers" | "private";
        /** @enum {string} */
        Status: "draft" | "published" | "taken_down";
        Problem: {
            /** @enum {string} */
            code: "BAD_REQUEST" | "UNAUTHORIZED" | "FORBIDDEN" | "NOT_FOUND" | "CONFLICT" | "GONE" | "TOO_LARGE" | "RATE_LIMITED" | "INTERNAL" | "UNAVAILABLE";
            /**
             * @description Why, for a client to word its own message. Later versions may add reasons; fall back on the code.
             * @enum {string}
             */
            reason: "required" | "invalid" | "unknown_field" | "conflicting_fields" | "too_long" | "too_many_bytes" | "too_many" | "too_deep" | "bad_text" | "bad_json" | "bad_request" | "bad_cursor" | "cursor_expired" | "bad_image" | "too_many_pixels" | "images_disabled" | "no_upload" | "upload_mismatch" | "own_id" | "pinned_limit" | "follow_limit" | "block_limit" | "report_limit" | "space_limit" | "quota" | "no_token" | "bad_token" | "token_expired" | "user_erased" | "not_owner" | "role_required" | "suspended" | "blocked" | "locked" | "space_write" | "bad_ticket" | "ticket_expired" | "origin_not_allowed" | "no_post" | "no_comment" | "no_space" | "no_report" | "no_user" | "no_image" | "no_route" | "stale_revision" | "idempotency_key_reused" | "already_uploaded" | "members_space" | "not_empty" | "cursor_gone" | "body_too_large" | "headers_too_large" | "write_limit" | "stream_limit" | "internal" | "overloaded" | "shutting_down" | "database_unavailable" | "image_store_unavailable" | "keys_unavailable";
            /** @description The JSON field, parameter or header at fault, if one is. */
            field?: string;
            /**
             * Format: int64
             * @description The limit that was passed, if one was.
             */
            limit?: number;
            message: string;
        };
        Item: {
            id: components["schemas"]["PostId"];
            title: string;
            description: string;
            tags: string[];
            authorId: components["schemas"]["UserId"];
            authorAvatar: string | null;
            authorNickname: string;
            /** Format: int64 */
            likeCount: number;
            /** Format: int64 */
            favoriteCount: number;
            liked: boolean;
            faved: boolean;
            isTop: boolean;
            visible: components["schemas"]["Visibility"];
            status: components["schemas"]["Status"];
            /**
             * Format: date-time
             * @description Null for a draft.
             */
            publishTime: string | null;
            custom: {
                [key: string]: unknown;
            };
            space: string | null;
            /** Format: int64 */
            commentCount: number;
            /**
             * Format: date-time
             * @description The latest comment's time, else publishTime. It never goes back. Null for a draft.
             */
            activityTime: string | null;
            /** @description A locked post takes no new comments. */
            locked: boolean;
            /** @description Present, and true, only while a moderator has pinned the post. */
            pinned?: boolean;
            /** @description Present only while the post itself is taken down. The status taken_down without it means that the author is suspended. */
            takedownReason?: string;
            /** @description With --reactions, the count of like and of each kind in the flag. */
            reactions?: {
                [key: string]: number;
            };
            /** @description With --reactions, those of the kinds that the caller gave. */
            myReactions?: string[];
            coverImage: string | null;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson: string | null;
        };
        Detail: {
            id: components["schemas"]["PostId"];
            title: string;
            description: string;
            tags: string[];
            authorId: components["schemas"]["UserId"];
            authorAvatar: string | null;
            authorNickname: string;
            /** Format: int64 */
            likeCount: number;
            /** Format: int64 */
            favoriteCount: number;
            liked: boolean;
            faved: boolean;
            isTop: boolean;
            visible: components["schemas"]["Visibility"];
            status: components["schemas"]["Status"];
            /**
             * Format: date-time
             * @description Null for a draft.
             */
            publishTime: string | null;
            custom: {
                [key: string]: unknown;
            };
            space: string | null;
            /** Format: int64 */
            commentCount: number;
            /**
             * Format: date-time
             * @description The latest comment's time, else publishTime. It never goes back. Null for a draft.
             */
            activityTime: string | null;
            /** @description A locked post takes no new comments. */
            locked: boolean;
            /** @description Present, and true, only while a moderator has pinned the post. */
            pinned?: boolean;
            /** @description Present only while the post itself is taken down. The status taken_down without it means that the author is suspended. */
            takedownReason?: string;
            /** @description With --reactions, the count of like and of each kind in the flag. */
            reactions?: {
                [key: string]: number;
            };
            /** @description With --reactions, those of the kinds that the caller gave. */
            myReactions?: string[];
            /** @description Gives the Markdown with no token. For a restricted post it is signed and expires within minutes. */
            contentUrl: string;
            images: string[];
            /** @description Empty, or the query to put after a ? on the address of each of this post's uploads in its body. It lasts 5 to 10 minutes. */
            imageQuery: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            authorTagJson: string | null;
            /** @enum {string} */
            type: "image_text";
            /**
             * Format: int64
             * @description Rises by one with every change to the post. Send it to edit or publish only this version.
             */
            revision: number;
            /**
             * Format: date-time
             * @description Null if the post was never edited.
             */
            editTime: string | null;
        };
        /** @description Every field of a Detail, or only the id when a create is repeated after its post was deleted. */
        CreatedPost: {
            id: components["schemas"]["PostId"];
            title?: string;
            description?: string;
            tags?: string[];
            authorId?: components["schemas"]["UserId"];
            authorAvatar?: string | null;
            authorNickname?: string;
            /** Format: int64 */
            likeCount?: number;
            /** Format: int64 */
            favoriteCount?: number;
            liked?: boolean;
            faved?: boolean;
            isTop?: boolean;
            visible?: components["schemas"]["Visibility"];
            status?: components["schemas"]["Status"];
            /**
             * Format: date-time
             * @description Null for a draft.
             */
            publishTime?: string | null;
            custom?: {
                [key: string]: unknown;
            };
            space?: string | null;
            /** Format: int64 */
            commentCount?: number;
            /**
             * Format: date-time
             * @description The latest comment's time, else publishTime. It never goes back. Null for a draft.
             */
            activityTime?: string | null;
            /** @description A locked post takes no new comments. */
            locked?: boolean;
            /** @description Present, and true, only while a moderator has pinned the post. */
            pinned?: boolean;
            /** @description Present only while the post itself is taken down. The status taken_down without it means that the author is suspended. */
            takedownReason?: string;
            /** @description With --reactions, the count of like and of each kind in the flag. */
            reactions?: {
                [key: string]: number;
            };
            /** @description With --reactions, those of the kinds that the caller gave. */
            myReactions?: string[];
            /** @description Gives the Markdown with no token. For a restricted post it is signed and expires within minutes. */
            contentUrl?: string;
            images?: string[];
            /** @description Empty, or the query to put after a ? on the address of each of this post's uploads in its body. It lasts 5 to 10 minutes. */
            imageQuery?: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            authorTagJson?: string | null;
            /** @enum {string} */
            type?: "image_text";
            /**
             * Format: int64
             * @description Rises by one with every change to the post. Send it to edit or publish only this version.
             */
            revision?: number;
            /**
             * Format: date-time
             * @description Null if the post was never edited.
             */
            editTime?: string | null;
        };
        PostPage: {
            items: components["schemas"]["Item"][];
            /** @description 0 when asked for by cursor or since. */
            page: number;
            size: number;
            hasMore: boolean;
            /** @description Null exactly at the end. */
            nextCursor: string | null;
            /** @description For since. Null with sort. */
            headCursor: string | null;
        };
        Batch: {
            items: components["schemas"]["Item"][];
        };
        Draft: {
            id: components["schemas"]["PostId"];
        };
        PostFields: {
            title?: string | null;
            description?: string | null;
            /** @description Markdown of at most 1 MiB. */
            content?: string | null;
            tags?: string[] | null;
            /** @description http(s) or root-relative URLs. */
            imgUrls?: string[] | null;
            visible?: string | null;
            isTop?: boolean | null;
            /** @description Any object of at most 8 KiB and 16 levels. */
            custom?: {
                [key: string]: unknown;
            } | null;
            /** @description A space's id, or empty for none. */
            space?: string | null;
            /** @description The ids of users to notify. Unknown ones are ignored. Never given back. */
            mentions?: string[] | null;
            locked?: boolean | null;
            /** @description Accepted and dropped. */
            tagId?: unknown;
        };
        PostEdit: {
            title?: string | null;
            description?: string | null;
            /** @description Markdown of at most 1 MiB. */
            content?: string | null;
            tags?: string[] | null;
            /** @description http(s) or root-relative URLs. */
            imgUrls?: string[] | null;
            visible?: string | null;
            isTop?: boolean | null;
            /** @description Any object of at most 8 KiB and 16 levels. */
            custom?: {
                [key: string]: unknown;
            } | null;
            /** @description A space's id, or empty for none. */
            space?: string | null;
            /** @description The ids of users to notify. Unknown ones are ignored. Never given back. */
            mentions?: string[] | null;
            locked?: boolean | null;
            /** @description Accepted and dropped. */
            tagId?: unknown;
            /**
             * Format: int64
             * @description The revision that was read. If the post has changed since, the answer is 409.
             */
            revision?: number | null;
        };
        NewPost: {
            title?: string | null;
            description?: string | null;
            /** @description Markdown of at most 1 MiB. */
            content?: string | null;
            tags?: string[] | null;
            /** @description http(s) or root-relative URLs. */
            imgUrls?: string[] | null;
            visible?: string | null;
            isTop?: boolean | null;
            /** @description Any object of at most 8 KiB and 16 levels. */
            custom?: {
                [key: string]: unknown;
            } | null;
            /** @description A space's id, or empty for none. */
            space?: string | null;
            /** @description The ids of users to notify. Unknown ones are ignored. Never given back. */
            mentions?: string[] | null;
            locked?: boolean | null;
            /** @description Accepted and dropped. */
            tagId?: unknown;
            draft?: boolean | null;
        };
        /** @description A hidden or deleted comment has no text or author. */
        Comment: {
            id: components["schemas"]["CommentId"];
            postId: components["schemas"]["PostId"];
            /** @description The id of the top-level comment that a reply is under. */
            rootId: string | null;
            /** @description The id of the comment that a reply answers. */
            replyTo: string | null;
            /** @description Markdown. */
            content: string;
            authorId: string | null;
            authorNickname: string | null;
            authorAvatar: string | null;
            /** Format: int64 */
            likeCount: number;
            liked: boolean;
            /** Format: int64 */
            replyCount: number;
            /** @description A top-level comment's first replies. */
            replies: components["schemas"]["Comment"][];
            /** Format: date-time */
            createTime: string;
            /**
             * Format: date-time
             * @description Null if the comment was never edited.
             */
            editTime: string | null;
            /**
             * @description hidden while its author is blocked, suspended or being erased. A deleted or taken-down comment is deleted, and is listed only while it has replies.
             * @enum {string}
             */
            status: "published" | "hidden" | "deleted";
            custom: {
                [key: string]: unknown;
            };
            /** @description Present only when its author or a moderator reads a taken-down comment by id. */
            takedownReason?: string;
            /** @description With --reactions, the count of like and of each kind in the flag. */
            reactions?: {
                [key: string]: number;
            };
            /** @description With --reactions, those of the kinds that the caller gave. */
            myReactions?: string[];
        };
        /** @description Every field of a Comment, or only the id when a create is repeated after its comment was deleted. */
        CreatedComment: {
            id: components["schemas"]["CommentId"];
            postId?: components["schemas"]["PostId"];
            /** @description The id of the top-level comment that a reply is under. */
            rootId?: string | null;
            /** @description The id of the comment that a reply answers. */
            replyTo?: string | null;
            /** @description Markdown. */
            content?: string;
            authorId?: string | null;
            authorNickname?: string | null;
            authorAvatar?: string | null;
            /** Format: int64 */
            likeCount?: number;
            liked?: boolean;
            /** Format: int64 */
            replyCount?: number;
            /** @description A top-level comment's first replies. */
            replies?: components["schemas"]["Comment"][];
            /** Format: date-time */
            createTime?: string;
            /**
             * Format: date-time
             * @description Null if the comment was never edited.
             */
            editTime?: string | null;
            /**
             * @description hidden while its author is blocked, suspended or being erased. A deleted or taken-down comment is deleted, and is listed only while it has replies.
             * @enum {string}
             */
            status?: "published" | "hidden" | "deleted";
            custom?: {
                [key: string]: unknown;
            };
            /** @description Present only when its author or a moderator reads a taken-down comment by id. */
            takedownReason?: string;
            /** @description With --reactions, the count of like and of each kind in the flag. */
            reactions?: {
                [key: string]: number;
            };
            /** @description With --reactions, those of the kinds that the caller gave. */
            myReactions?: string[];
        };
        CommentList: {
            items: components["schemas"]["Comment"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
        };
        NewComment: {
            /** @description Markdown. */
            content: string;
            /** @description The id of a published comment of the same post. */
            replyTo?: string | null;
            /** @description The ids of users to notify. Unknown ones are ignored. Never given back. */
            mentions?: string[] | null;
            /** @description Any object of at most 8 KiB and 16 levels. */
            custom?: {
                [key: string]: unknown;
            } | null;
        };
        CommentEdit: {
            content?: string | null;
            /** @description The ids of users to notify. Unknown ones are ignored. Never given back. */
            mentions?: string[] | null;
            /** @description Any object of at most 8 KiB and 16 levels. */
            custom?: {
                [key: string]: unknown;
            } | null;
        };
        Reaction: {
            entityType: components["schemas"]["EntityType"];
            /** @description The post's or comment's id. Requests may also send it as a JSON number. */
            entityId: string;
        };
        KindReaction: {
            entityType: components["schemas"]["EntityType"];
            /** @description The post's or comment's id. Requests may also send it as a JSON number. */
            entityId: string;
            /** @description like, fav or a kind in --reactions. */
            kind: string;
        };
        /**
         * @description A comment can't be faved.
         * @enum {string}
         */
        EntityType: "knowpost" | "comment";
        ReactionKinds: {
            /** @description The kinds in one group exclude one another. Empty without the flag. */
            groups: string[][];
        };
        Reacted: {
            changed: boolean;
            reacted: boolean;
        };
        Liked: {
            changed: boolean;
            liked: boolean;
        };
        Faved: {
            changed: boolean;
            faved: boolean;
        };
        Counts: {
            entityType: components["schemas"]["EntityType"];
            entityId: components["schemas"]["PostId"];
            counts: {
                /** Format: int64 */
                like: number;
                /** Format: int64 */
                fav: number;
            };
        };
        UploadRequest: {
            /** @enum {string} */
            scene: "knowpost_content" | "knowpost_image";
            postId: components["schemas"]["PostId"];
            contentType?: string;
            /** @description Ignored. An image is judged by its bytes. */
            ext?: string;
        };
        UploadTicket: {
            objectKey: string;
            /** @description Without its query, this is an image's plain address. */
            putUrl: string;
            /** @description To send with the PUT. */
            headers: {
                [key: string]: string;
            };
            /** @description Seconds. */
            expiresIn: number;
        };
        UploadProof: {
            objectKey: string;
            /** @description The PUT's ETag, quoted or not. */
            etag: string;
            /** Format: int64 */
            size: number;
            /** @description In hex. */
            sha256: string;
        };
        Profile: {
            id: components["schemas"]["UserId"];
            nickname: string;
            avatar: string | null;
            bio: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson: string | null;
            /** @description While it is set, a follow is a request. */
            approveFollows: boolean;
        };
        ProfileList: {
            items: components["schemas"]["Profile"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
        };
        Me: {
            id: components["schemas"]["UserId"];
            nickname: string;
            avatar: string | null;
            bio: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson: string | null;
            /** @description While it is set, a follow is a request. */
            approveFollows: boolean;
            role: components["schemas"]["Role"];
        };
        ProfileFields: {
            nickname?: string | null;
            /** @description Empty for none. */
            avatar?: string | null;
            bio?: string | null;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson?: string | null;
            approveFollows?: boolean | null;
        };
        Relation: {
            following: boolean;
            followedBy: boolean;
            mutual: boolean;
            /** @description The caller has asked to follow the user. */
            requested: boolean;
            /** @description The caller blocks the user. */
            blocking: boolean;
            /** @description The user follows the caller, who has approved them. */
            approved: boolean;
        };
        /** @description posts counts public posts, and likedPosts and favedPosts the reactions that they received. */
        UserCounts: {
            /** Format: int64 */
            followings: number;
            /** Format: int64 */
            followers: number;
            /** Format: int64 */
            posts: number;
            /** Format: int64 */
            likedPosts: number;
            /** Format: int64 */
            favedPosts: number;
        };
        User: {
            id: components["schemas"]["UserId"];
            nickname: string;
            avatar: string | null;
            bio: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson: string | null;
            /** @description While it is set, a follow is a request. */
            approveFollows: boolean;
            /** Format: int64 */
            followings: number;
            /** Format: int64 */
            followers: number;
            /** Format: int64 */
            posts: number;
            /** Format: int64 */
            likedPosts: number;
            /** Format: int64 */
            favedPosts: number;
        };
        Space: {
            id: components["schemas"]["SpaceId"];
            name: string;
            description: string;
            /** @enum {string} */
            read: "anyone" | "members";
            /**
             * @description Who may post. Whoever may read may comment.
             * @enum {string}
             */
            write: "anyone" | "members" | "moderators";
            /** Format: int64 */
            memberCount: number;
            /**
             * Format: int64
             * @description Its published public posts that are not taken down.
             */
            postCount: number;
            /** @enum {string|null} */
            myRole: "member" | "moderator" | null;
            custom: {
                [key: string]: unknown;
            };
        };
        SpaceList: {
            items: components["schemas"]["Space"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
        };
        SpaceFields: {
            /** @description The id by default. */
            name?: string | null;
            description?: string | null;
            /** @enum {string|null} */
            read?: "anyone" | "members" | null;
            /**
             * @description The same as read by default.
             * @enum {string|null}
             */
            write?: "anyone" | "members" | "moderators" | null;
            /** @description Any object of at most 8 KiB and 16 levels. */
            custom?: {
                [key: string]: unknown;
            } | null;
        };
        Member: {
            id: components["schemas"]["UserId"];
            nickname: string;
            avatar: string | null;
            bio: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson: string | null;
            /** @description While it is set, a follow is a request. */
            approveFollows: boolean;
            /** @enum {string} */
            role: "member" | "moderator";
        };
        MemberList: {
            items: components["schemas"]["Member"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
        };
        MemberFields: {
            /**
             * @description If absent, a member keeps their role, and a new one gets member.
             * @enum {string|null}
             */
            role?: "member" | "moderator" | null;
        };
        /** @description Reactions to one thing are one notification, as are a day's follows. */
        Notification: {
            id: string;
            /** @enum {string} */
            kind: "comment" | "reply" | "mention" | "reaction" | "follow" | "follow_request" | "takedown";
            postId: string | null;
            commentId: string | null;
            /** @description The post's, or empty. */
            title: string;
            /** @description The first 140 characters of the comment, or of the post's description. For a takedown, its reason. */
            excerpt: string;
            /** @description The latest. Empty for a takedown. */
            actors: components["schemas"]["Profile"][];
            /** Format: int64 */
            actorCount: number;
            /** Format: date-time */
            time: string;
            unread: boolean;
        };
        NotificationList: {
            items: components["schemas"]["Notification"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
            /** @description For notifications/read. */
            headCursor: string;
        };
        Unread: {
            count: number;
        };
        /** @description One committed change. It has those of the ids that apply, and never any text. */
        Event: {
            id: string;
            /**
             * @description Later versions may add types.
             * @enum {string}
             */
            type: "post.created" | "post.published" | "post.updated" | "post.deleted" | "post.taken_down" | "post.restored" | "comment.created" | "comment.updated" | "comment.deleted" | "comment.taken_down" | "comment.restored" | "reaction.created" | "reaction.deleted" | "follow.requested" | "follow.created" | "follow.updated" | "follow.deleted" | "block.created" | "block.deleted" | "user.created" | "user.updated" | "user.deleted" | "user.taken_down" | "user.restored" | "member.created" | "member.updated" | "member.deleted" | "space.created" | "space.updated" | "space.deleted" | "report.created" | "report.updated" | "site.imported";
            /** Format: date-time */
            time: string;
            actorId: string | null;
            postId?: components["schemas"]["PostId"];
            commentId?: components["schemas"]["CommentId"];
            /** @description The author of the post or comment; the follower in a follow. */
            authorId?: string;
            /** @description The user whom the act was about. */
            userId?: string;
            spaceId?: components["schemas"]["SpaceId"];
            /** @description A reaction's kind. */
            kind?: string;
        };
        EventList: {
            items: components["schemas"]["Event"][];
            /** @description For after. Never null, since more events may come. */
            nextCursor: string;
        };
        /** @description What the server posts to each --webhook, signed as standardwebhooks.com specifies. It holds up to 100 events. */
        WebhookDelivery: {
            /** @enum {string} */
            type: "events";
            /** Format: date-time */
            timestamp: string;
            data: components["schemas"]["Event"][];
        };
        /** @description The data of a live stream's events, by their names. */
        LiveEvents: {
            /** @description A post entered a watched list. */
            post: {
                id: components["schemas"]["PostId"];
            };
            /** @description A watched post was edited. */
            changed: {
                id: components["schemas"]["PostId"];
            };
            /** @description A watched post can no longer be seen. */
            removed: {
                id: components["schemas"]["PostId"];
            };
            /** @description A watched post's counts, at most once a second. */
            counts: {
                id: components["schemas"]["PostId"];
                /** Format: int64 */
                likeCount: number;
                /** Format: int64 */
                favoriteCount: number;
                /** Format: int64 */
                commentCount: number;
            };
            /** @description A watched post got a comment. */
            comment: {
                id: components["schemas"]["CommentId"];
                postId: components["schemas"]["PostId"];
            };
            unread: components["schemas"]["Unread"];
            /** @description Something may have been missed. Read again. */
            reset: Record<string, never>;
        };
        Reason: {
            reason?: string | null;
        };
        /** @description A post's or comment's text. A comment's title and description are empty. */
        Text: {
            title: string;
            description: string;
            content: string;
            /** @description In a list, content is cut to 64 KiB. */
            truncated: boolean;
        };
        Report: {
            id: string;
            postId: components["schemas"]["PostId"];
            commentId: string | null;
            authorId: components["schemas"]["UserId"];
            /** @description The reporter. Null for a space's moderator. */
            userId: string | null;
            /** @description Each reason that the reporter gave, on a line of its own. */
            reason: string;
            /** Format: date-time */
            time: string;
            /** @enum {string} */
            status: "open" | "closed";
            copy: components["schemas"]["Text"];
            /** @description The text at the latest report by this user, if it had changed since the first. */
            laterCopy: {
                title: string;
                description: string;
                content: string;
                /** @description In a list, content is cut to 64 KiB. */
                truncated: boolean;
            } | null;
        };
        ReportPage: {
            /** @description 0 when asked for by cursor or since. */
            page: number;
            size: number;
            hasMore: boolean;
            /** @description Null exactly at the end. */
            nextCursor: string | null;
            items: components["schemas"]["Report"][];
        };
        Case: {
            postId: components["schemas"]["PostId"];
            commentId: string | null;
            space: string | null;
            author: components["schemas"]["Profile"];
            authorSuspended: boolean;
            /**
             * @description taken_down is its own takedown, not its author's suspension.
             * @enum {string}
             */
            status: "published" | "taken_down" | "private" | "deleted";
            /** @description Null unless it is taken down. */
            takedownReason: string | null;
            /** @description The text as it is now. Null if it is private, a draft or deleted. */
            current: {
                title: string;
                description: string;
                content: string;
                /** @description In a list, content is cut to 64 KiB. */
                truncated: boolean;
            } | null;
            /** Format: int64 */
            openCount: number;
            /** @description The latest open ones. */
            reports: components["schemas"]["Report"][];
        };
        CaseList: {
            items: components["schemas"]["Case"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
            /**
             * Format: int64
             * @description The number of open cases.
             */
            openCount: number;
        };
        Takedown: {
            postId: components["schemas"]["PostId"];
            commentId: string | null;
            space: string | null;
            author: components["schemas"]["Profile"];
            authorSuspended: boolean;
            /**
             * @description taken_down is its own takedown, not its author's suspension.
             * @enum {string}
             */
            status: "published" | "taken_down" | "private" | "deleted";
            /** @description Null unless it is taken down. */
            takedownReason: string | null;
            /** @description The text as it is now. Null if it is private, a draft or deleted. */
            current: {
                title: string;
                description: string;
                content: string;
                /** @description In a list, content is cut to 64 KiB. */
                truncated: boolean;
            } | null;
            /** Format: date-time */
            time: string;
        };
        TakedownList: {
            items: components["schemas"]["Takedown"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
        };
        /** @description An erased user's id is null. */
        AuditEntry: {
            id: string;
            /** Format: date-time */
            time: string;
            actorId: string | null;
            /** @enum {string} */
            action: "takedown" | "restore" | "dismiss" | "pin" | "unpin" | "edit" | "suspend" | "lift" | "edit_user" | "erase" | "put_space" | "delete_space" | "put_member" | "remove_member";
            userId: string | null;
            /** @description Set on acts about an erased id. */
            userHash: string | null;
            postId: string | null;
            commentId: string | null;
            space: string | null;
            reason: string;
        };
        AuditList: {
            items: components["schemas"]["AuditEntry"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
        };
        Account: {
            id: components["schemas"]["UserId"];
            nickname: string;
            avatar: string | null;
            bio: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson: string | null;
            /** @description While it is set, a follow is a request. */
            approveFollows: boolean;
            suspended: boolean;
        };
        AccountList: {
            items: components["schemas"]["Account"][];
            /** @description Null exactly at the end. */
            nextCursor: string | null;
        };
        AccountDetail: {
            id: components["schemas"]["UserId"];
            nickname: string;
            avatar: string | null;
            bio: string;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson: string | null;
            /** @description While it is set, a follow is a request. */
            approveFollows: boolean;
            /** Format: int64 */
            followings: number;
            /** Format: int64 */
            followers: number;
            /** Format: int64 */
            posts: number;
            /** Format: int64 */
            likedPosts: number;
            /** Format: int64 */
            favedPosts: number;
            suspended: boolean;
        };
        UserFields: {
            nickname?: string | null;
            /** @description Empty for none. */
            avatar?: string | null;
            bio?: string | null;
            /** @description The user's tags, as a string that holds a JSON array. */
            tagJson?: string | null;
            approveFollows?: boolean | null;
            suspended?: boolean | null;
            reason?: string | null;
        };
        /** @description Counters run from the node's start. */
        Stats: {
            /** Format: date-time */
            time: string;
            /** Format: double */
            uptimeSeconds: number;
            demo: boolean;
            /** Format: int64 */
            requests: number;
            /** Format: int64 */
            errors: number;
            /** @description How many requests took at most le seconds. */
            latency: {
                /** Format: double */
                le: number;
                /** Format: int64 */
                count: number;
            }[];
            hits: {
                /** Format: int64 */
                memory: number;
                /** Format: int64 */
                redis: number;
                /** Format: int64 */
                sql: number;
            };
            /** Format: int64 */
            loads: number;
            /** Format: int64 */
            loadsSaved: number;
            /** Format: int64 */
            loadsShed: number;
            cache: {
                /** Format: int64 */
                bytes: number;
                /** Format: int64 */
                budget: number;
                /** Format: int64 */
                entries: number;
            };
            hotKeys: {
                key: string;
                /** Format: int64 */
                hits: number;
                level: number;
                /** Format: double */
                ttlSeconds: number;
            }[];
            log: {
                /** Format: int64 */
                position: number;
                /** Format: double */
                lagMillis: number;
            };
            /** @enum {string} */
            redis: "none" | "up" | "down";
            /** @enum {string} */
            database: "up" | "down";
            webhooks: {
                endpoint: string;
                /** @description The events that wait, counted up to 10,000. */
                backlog: number;
                /** Format: double */
                backlogSeconds: number;
                /** @description Empty if the last delivery succeeded. */
                lastError: string;
            }[];
            live: {
                /** Format: int64 */
                streams: number;
                /** Format: int64 */
                bytes: number;
                /** Format: int64 */
                sent: number;
                /** Format: int64 */
                refused: number;
                /** Format: int64 */
                behind: number;
            };
        };
    };
    responses: {
        /** @description A page of the list. */
        Posts: {
            headers: {
                ETag: components["headers"]["ETag"];
                "Tierfeed-Source": components["headers"]["Source"];
                [name: string]: unknown;
            };
            content: {
                "application/json": components["schemas"]["PostPage"];
            };
        };
        /** @description The write is durable. */
        Done: {
            headers: {
                "Tierfeed-Position": components["headers"]["Position"];
                [name: string]: unknown;
            };
            content?: never;
        };
        /** @description If-None-Match holds the present ETag. */
        Unchanged: {
            headers: {
                ETag: components["headers"]["ETag"];
                "Tierfeed-Source": components["headers"]["Source"];
                [name: string]: unknown;
            };
            content?: never;
        };
        /** @description 400, 401, 403, 404, 409, 410, 413, 429, 500 or 503. A write answered 503 is safe to repeat. */
        Error: {
            headers: {
                /** @description Seconds to wait, with 429 and 503. */
                "Retry-After"?: number;
                [name: string]: unknown;
            };
            content: {
                "application/json": components["schemas"]["Problem"];
            };
        };
    };
    parameters: {
        id: components["schemas"]["PostId"];
        commentId: components["schemas"]["CommentId"];
        spaceId: components["schemas"]["SpaceId"];
        /** @description 20 by default; clamped to 1–50. */
        size: number;
        /** @description page × size may not pass 10,000. Give at most one of page, cursor and since. */
        page: number;
        /** @description An answer's nextCursor. */
        cursor: string;
        /** @description An answer's headCursor, to get the posts that came next after it. */
        since: string;
        /** @description The position of a write that the answer must show. */
        position: string;
        /** @description For 24 hours, a repeat gives the same post or comment, and another body 409. */
        idempotencyKey: string;
    };
    requestBodies: never;
    headers: {
        ETag: string;
        /** @description The deepest tier that the read needed. */
        Source: "memory" | "redis" | "sql";
        /** @description Opaque. Also set as the cookie tierfeed_position. */
        Position: string;
    };
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    getFeed: {
        parameters: {
            query?: {
                /** @description Matched after Unicode normalisation and case folding. */
                tag?: string;
                /** @description One author's posts, pinned first, with the followers posts that the caller may see. */
                author?: components["schemas"]["UserId"];
                /** @description One space's posts. Without sort, those that a moderator pinned come first. */
                space?: components["schemas"]["SpaceId"];
                /** @description hot is the top 1,000 by --hot-formula, or a space's top 200. active is by activityTime. Neither takes since. */
                sort?: "hot" | "active";
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description page × size may not pass 10,000. Give at most one of page, cursor and since. */
                page?: components["parameters"]["page"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
                /** @description An answer's headCursor, to get the posts that came next after it. */
                since?: components["parameters"]["since"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: components["responses"]["Posts"];
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getMine: {
        parameters: {
            query?: {
                status?: "published" | "draft";
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description page × size may not pass 10,000. Give at most one of page, cursor and since. */
                page?: components["parameters"]["page"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
                /** @description An answer's headCursor, to get the posts that came next after it. */
                since?: components["parameters"]["since"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: components["responses"]["Posts"];
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getFavorites: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description page × size may not pass 10,000. Give at most one of page, cursor and since. */
                page?: components["parameters"]["page"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
                /** @description An answer's headCursor, to get the posts that came next after it. */
                since?: components["parameters"]["since"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: components["responses"]["Posts"];
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getFollowingFeed: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description page × size may not pass 10,000. Give at most one of page, cursor and since. */
                page?: components["parameters"]["page"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
                /** @description An answer's headCursor, to get the posts that came next after it. */
                since?: components["parameters"]["since"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: components["responses"]["Posts"];
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getBatch: {
        parameters: {
            query?: {
                ids?: components["schemas"]["PostId"][];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The posts. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Batch"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getPost: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The post. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Detail"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getContent: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The Markdown. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    createPost: {
        parameters: {
            query?: never;
            header?: {
                /** @description For 24 hours, a repeat gives the same post or comment, and another body 409. */
                "Idempotency-Key"?: components["parameters"]["idempotencyKey"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewPost"];
            };
        };
        responses: {
            /** @description The post. A repeat after it was deleted gets its id alone. */
            201: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedPost"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    createDraft: {
        parameters: {
            query?: never;
            header?: {
                /** @description For 24 hours, a repeat gives the same post or comment, and another body 409. */
                "Idempotency-Key"?: components["parameters"]["idempotencyKey"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The draft's id. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Draft"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    deletePost: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    editPost: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PostEdit"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    publishPost: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * Format: int64
                     * @description The revision that was read. If the post has changed since, the answer is 409.
                     */
                    revision?: number | null;
                };
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    pinPost: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    isTop: boolean;
                    /**
                     * Format: int64
                     * @description The revision that was read. If the post has changed since, the answer is 409.
                     */
                    revision?: number | null;
                };
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    setVisibility: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    visible: components["schemas"]["Visibility"];
                    /**
                     * Format: int64
                     * @description The revision that was read. If the post has changed since, the answer is 409.
                     */
                    revision?: number | null;
                };
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    reportPost: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getComments: {
        parameters: {
            query?: {
                /** @description old by default. top is the 20 most liked, and then the rest, oldest first. */
                sort?: "old" | "new" | "top";
                /** @description Start at this comment's top-level comment. Not with cursor or sort=top. */
                around?: components["schemas"]["CommentId"];
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The comments. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CommentList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    createComment: {
        parameters: {
            query?: never;
            header?: {
                /** @description For 24 hours, a repeat gives the same post or comment, and another body 409. */
                "Idempotency-Key"?: components["parameters"]["idempotencyKey"];
            };
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewComment"];
            };
        };
        responses: {
            /** @description The comment. A repeat after it was deleted gets its id alone. */
            201: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedComment"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getComment: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The comment. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Comment"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    deleteComment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    editComment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["CommentEdit"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getReplies: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The comments. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CommentList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    reportComment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getCounts: {
        parameters: {
            query?: {
                /** @description Ignored: both counts are always given. */
                metrics?: string;
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The counts. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Counts"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    like: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reaction"];
            };
        };
        responses: {
            /** @description The outcome. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Liked"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    unlike: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reaction"];
            };
        };
        responses: {
            /** @description The outcome. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Liked"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    fav: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reaction"];
            };
        };
        responses: {
            /** @description The outcome. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Faved"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    unfav: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reaction"];
            };
        };
        responses: {
            /** @description The outcome. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Faved"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    react: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["KindReaction"];
            };
        };
        responses: {
            /** @description The outcome. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reacted"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    unreact: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["KindReaction"];
            };
        };
        responses: {
            /** @description The outcome. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reacted"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getReactionKinds: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The kinds. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReactionKinds"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getLikes: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The profiles. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProfileList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    presign: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["UploadRequest"];
            };
        };
        responses: {
            /** @description The address. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UploadTicket"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getImage: {
        parameters: {
            query?: {
                /** @description The signature in a detail's imageQuery. */
                sig?: string;
            };
            header?: never;
            path: {
                key: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The image. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "image/*": unknown;
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    upload: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                key: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "*/*": unknown;
            };
        };
        responses: {
            /** @description The bytes are stored. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    ETag: components["headers"]["ETag"];
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: components["responses"]["Error"];
        };
    };
    confirmContent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["UploadProof"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getMe: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The caller. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    editProfile: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ProfileFields"];
            };
        };
        responses: {
            /** @description The profile. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    setAvatar: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    /** Format: binary */
                    file: string;
                };
            };
        };
        responses: {
            /** @description The profile. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    follow: {
        parameters: {
            query: {
                toUserId: components["schemas"]["UserId"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether anything changed. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": boolean;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    unfollow: {
        parameters: {
            query: {
                toUserId: components["schemas"]["UserId"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether anything changed. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": boolean;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    block: {
        parameters: {
            query: {
                toUserId: components["schemas"]["UserId"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether anything changed. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": boolean;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    unblock: {
        parameters: {
            query: {
                toUserId: components["schemas"]["UserId"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether anything changed. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": boolean;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    approveFollower: {
        parameters: {
            query: {
                toUserId: components["schemas"]["UserId"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether anything changed. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": boolean;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    removeFollower: {
        parameters: {
            query: {
                toUserId: components["schemas"]["UserId"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether anything changed. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": boolean;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getBlocks: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The profiles. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProfileList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getFollowRequests: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The profiles. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProfileList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getRelation: {
        parameters: {
            query: {
                toUserId: components["schemas"]["UserId"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The relation. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Relation"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getUser: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The user. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    exportUser: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description JSON Lines, in the records of tierfeed export. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/x-ndjson": unknown;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getUserCounts: {
        parameters: {
            query: {
                userId: components["schemas"]["UserId"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The totals. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserCounts"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getFollowing: {
        parameters: {
            query: {
                userId: components["schemas"]["UserId"];
                /** @description 20 by default; clamped to 1–50. */
                limit?: number;
                /** @description It may not skip more than 10,000 profiles. */
                offset?: number;
                /** @description An answer's Tierfeed-Next-Cursor. */
                cursor?: string;
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The profiles. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    /** @description Absent at the end of the list. */
                    "Tierfeed-Next-Cursor"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"][];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getFollowers: {
        parameters: {
            query: {
                userId: components["schemas"]["UserId"];
                /** @description 20 by default; clamped to 1–50. */
                limit?: number;
                /** @description It may not skip more than 10,000 profiles. */
                offset?: number;
                /** @description An answer's Tierfeed-Next-Cursor. */
                cursor?: string;
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The profiles. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    /** @description Absent at the end of the list. */
                    "Tierfeed-Next-Cursor"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"][];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getSpaces: {
        parameters: {
            query?: {
                /** @description Only the caller's own, latest joined first. */
                mine?: boolean;
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The spaces. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SpaceList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getSpace: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["spaceId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The space. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Space"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    putSpace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["spaceId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SpaceFields"];
            };
        };
        responses: {
            /** @description The space. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Space"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    deleteSpace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["spaceId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getMembers: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: components["parameters"]["spaceId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The members. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemberList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    putMember: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["spaceId"];
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["MemberFields"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    removeMember: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["spaceId"];
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getNotifications: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The notifications. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NotificationList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getUnreadCount: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The count. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Unread"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    readNotifications: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /** @description The headCursor of the list that was shown. */
                    upTo: string;
                };
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getEvents: {
        parameters: {
            query?: {
                /** @description An answer's nextCursor, or an event's id. Without it, from the oldest event kept. */
                after?: string;
                /** @description 100 by default, and at most 1,000. */
                size?: number;
                /** @description Seconds to wait while there is no event, at most 30. */
                wait?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The events. */
            200: {
                headers: {
                    /** @description Present if there are events. A read that sends it shows them. */
                    "Tierfeed-Position"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventList"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getLive: {
        parameters: {
            query: {
                /** @description feed, tag:T, author:U, space:S or post:ID; with a token also following and notifications. */
                watch: string[];
            };
            header?: {
                /** @description An event's id. The stream resumes after it, or gives reset. */
                "Last-Event-ID"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The stream. LiveEvents has the data of each event by its name. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": unknown;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    takeDown: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    restore: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    dismiss: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    pinInFeed: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    unpinInFeed: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    takeDownComment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    restoreComment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    dismissComment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["commentId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getReports: {
        parameters: {
            query?: {
                /** @description open by default. */
                status?: "open" | "closed";
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description page × size may not pass 10,000. Give at most one of page, cursor and since. */
                page?: components["parameters"]["page"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The reports. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReportPage"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getReport: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The report. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Report"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getCases: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The cases. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CaseList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getTakedowns: {
        parameters: {
            query?: {
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The takedowns. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TakedownList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getAudit: {
        parameters: {
            query?: {
                /** @description Only acts about this user and their texts. */
                userId?: components["schemas"]["UserId"];
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The acts. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuditList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getSuspendedUsers: {
        parameters: {
            query: {
                suspended: true;
                /** @description 20 by default; clamped to 1–50. */
                size?: components["parameters"]["size"];
                /** @description An answer's nextCursor. */
                cursor?: components["parameters"]["cursor"];
            };
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The users. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AccountList"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    getAccount: {
        parameters: {
            query?: never;
            header?: {
                /** @description The position of a write that the answer must show. */
                "Tierfeed-Position"?: components["parameters"]["position"];
            };
            path: {
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The user. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AccountDetail"];
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
    editUser: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["UserFields"];
            };
        };
        responses: {
            /** @description The user. */
            200: {
                headers: {
                    "Tierfeed-Position": components["headers"]["Position"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    eraseUser: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            204: components["responses"]["Done"];
            default: components["responses"]["Error"];
        };
    };
    getStats: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The figures. */
            200: {
                headers: {
                    ETag: components["headers"]["ETag"];
                    "Tierfeed-Source": components["headers"]["Source"];
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stats"];
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getMetrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Text. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    listProfiles: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What Go's net/http/pprof answers. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": unknown;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getProfile: {
        parameters: {
            query?: {
                seconds?: number;
            };
            header?: never;
            path: {
                profile: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What Go's net/http/pprof answers. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": unknown;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getHealth: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Text. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getReadiness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Text. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            default: components["responses"]["Error"];
        };
    };
    getOpenAPI: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The description. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        [key: string]: unknown;
                    };
                };
            };
            304: components["responses"]["Unchanged"];
            default: components["responses"]["Error"];
        };
    };
}
