openapi: 3.0.3
info:
  title: tierfeed
  version: "1"
  license: {name: MIT}
  description: >-
    A feed server. Lengths are in code points. A write answers with Tierfeed-Position, and a read that sends
    it back is answered from a state at least that new. HEAD works wherever GET does.
servers:
  - url: /
security:
  - bearer: []
  - {bearer: [], actAs: []}
tags:
  - {name: feeds, description: Lists of posts}
  - {name: posts, description: Single posts}
  - {name: comments, description: Comments and replies}
  - {name: reactions, description: "Likes, favourites and the site's own kinds"}
  - {name: uploads, description: Images and bodies}
  - {name: people, description: "Profiles, follows and blocks"}
  - {name: spaces, description: Categories and groups}
  - {name: notifications, description: What happened to the caller}
  - {name: events, description: Changes as they happen}
  - {name: admin, description: "Moderation. An admin is also a moderator, and a service also an admin."}
  - {name: operations, description: Health and monitoring}

paths:
  /api/v1/knowposts/feed:
    get:
      operationId: getFeed
      summary: Published public posts, newest first. Takes at most one of tag, author and sort, or space with or without sort.
      tags: [feeds]
      security: &optional [{}, bearer: [], {bearer: [], actAs: []}]
      parameters:
        - {name: tag, in: query, description: Matched after Unicode normalisation and case folding., schema: {type: string, minLength: 1, maxLength: 64}}
        - {name: author, in: query, description: "One author's posts, pinned first, with the followers posts that the caller may see.", schema: &userId {$ref: "#/components/schemas/UserId"}}
        - {name: space, in: query, description: "One space's posts. Without sort, those that a moderator pinned come first.", schema: &spaceId {$ref: "#/components/schemas/SpaceId"}}
        - {name: sort, in: query, description: "hot is the top 1,000 by --hot-formula, or a space's top 200. active is by activityTime. Neither takes since.", schema: {type: string, enum: [hot, active]}}
        - &size {$ref: "#/components/parameters/size"}
        - &page {$ref: "#/components/parameters/page"}
        - &cursor {$ref: "#/components/parameters/cursor"}
        - &since {$ref: "#/components/parameters/since"}
        - &position {$ref: "#/components/parameters/position"}
      responses: &pageAnswers
        "200": {$ref: "#/components/responses/Posts"}
        "304": &unchanged {$ref: "#/components/responses/Unchanged"}
        default: &error {$ref: "#/components/responses/Error"}
  /api/v1/knowposts/mine:
    get:
      operationId: getMine
      summary: The caller's posts of any visibility, pinned first, or their drafts.
      tags: [feeds]
      parameters: [{name: status, in: query, schema: {type: string, enum: [published, draft]}}, *size, *page, *cursor, *since, *position]
      responses: *pageAnswers
  /api/v1/knowposts/favorites:
    get:
      operationId: getFavorites
      summary: What the caller faved and may still see, latest fav first.
      tags: [feeds]
      parameters: [*size, *page, *cursor, *since, *position]
      responses: *pageAnswers
  /api/v1/knowposts/following:
    get:
      operationId: getFollowingFeed
      summary: Posts of those whom the caller follows and of the caller's spaces, newest first.
      tags: [feeds]
      parameters: [*size, *page, *cursor, *since, *position]
      responses: *pageAnswers
  /api/v1/knowposts/batch:
    get:
      operationId: getBatch
      summary: Those of the posts that the caller may see, in the order asked.
      tags: [feeds]
      security: *optional
      parameters:
        - {name: ids, in: query, explode: false, schema: {type: array, maxItems: 100, items: &postId {$ref: "#/components/schemas/PostId"}}}
        - *position
      responses:
        "200":
          description: The posts.
          headers: &readHeaders
            ETag: {$ref: "#/components/headers/ETag"}
            Tierfeed-Source: {$ref: "#/components/headers/Source"}
          content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}
        "304": *unchanged
        default: *error

  /api/v1/knowposts/detail/{id}:
    get:
      operationId: getPost
      summary: One post. A hidden post and a missing one get the same 404.
      tags: [posts]
      security: *optional
      parameters: [&id {$ref: "#/components/parameters/id"}, *position]
      responses:
        "200": {description: The post., headers: *readHeaders, content: &detail {application/json: {schema: {$ref: "#/components/schemas/Detail"}}}}
        "304": *unchanged
        default: *error
  /api/v1/knowposts/{id}/content:
    get:
      operationId: getContent
      summary: A post's Markdown. Follow a detail's contentUrl, whose query gives access to a restricted post.
      tags: [posts]
      security: *optional
      parameters: [*id, *position]
      responses:
        "200": {description: The Markdown., headers: *readHeaders, content: &text {text/plain: {schema: {type: string}}}}
        "304": *unchanged
        default: *error
  /api/v1/knowposts:
    post:
      operationId: createPost
      summary: Create a post, published unless it is a draft.
      tags: [posts]
      parameters: [&idempotencyKey {$ref: "#/components/parameters/idempotencyKey"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewPost"}}}}
      responses:
        "201":
          description: The post. A repeat after it was deleted gets its id alone.
          headers: &writeHeaders
            Tierfeed-Position: {$ref: "#/components/headers/Position"}
          content: {application/json: {schema: {$ref: "#/components/schemas/CreatedPost"}}}
        default: *error
  /api/v1/knowposts/drafts:
    post:
      operationId: createDraft
      summary: Create an empty draft.
      tags: [posts]
      parameters: [*idempotencyKey]
      responses:
        "200": {description: The draft's id., headers: *writeHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}}
        default: *error
  /api/v1/knowposts/{id}:
    parameters: [*id]
    patch:
      operationId: editPost
      summary: Change a post. An absent or null field is left alone. A moderator may send tags, space and locked for anyone's.
      description: Only a moderator can move a post that is taken down, or locked by a moderator. Its author gets 403, with the reason locked and the field space.
      tags: [posts]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/PostEdit"}}}}
      responses: &done
        "204": {$ref: "#/components/responses/Done"}
        default: *error
    delete: {operationId: deletePost, summary: Delete a post for good., tags: [posts], responses: *done}
  /api/v1/knowposts/{id}/publish:
    post:
      operationId: publishPost
      summary: Publish a draft. It needs a title. A post that is already published is left alone, whatever the revision.
      tags: [posts]
      parameters: [*id]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {revision: &revision {type: integer, format: int64, nullable: true, description: "The revision that was read. If the post has changed since, the answer is 409."}}}}}
      responses: *done
  /api/v1/knowposts/{id}/top:
    patch:
      operationId: pinPost
      summary: Pin or unpin a post.
      tags: [posts]
      parameters: [*id]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [isTop], properties: {isTop: &boolean {type: boolean}, revision: *revision}}}}
      responses: *done
  /api/v1/knowposts/{id}/visibility:
    patch:
      operationId: setVisibility
      summary: Choose who may see a post.
      tags: [posts]
      parameters: [*id]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [visible], properties: {visible: &visibility {$ref: "#/components/schemas/Visibility"}, revision: *revision}}}}
      responses: *done
  /api/v1/knowposts/{id}/report:
    post:
      operationId: reportPost
      summary: Report a post to the moderators, with a copy of its text. A second report adds its reason and reopens the first.
      tags: [posts]
      parameters: [*id]
      requestBody: &reason {content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses: *done

  /api/v1/knowposts/{id}/comments:
    parameters: [*id]
    get:
      operationId: getComments
      summary: A post's top-level comments, each with its first 3 replies.
      description: A page ends early at 2 MiB, so only a null nextCursor marks the end.
      tags: [comments]
      security: *optional
      parameters:
        - {name: sort, in: query, description: "old by default. top is the 20 most liked, and then the rest, oldest first.", schema: {type: string, enum: [old, new, top]}}
        - {name: around, in: query, description: Start at this comment's top-level comment. Not with cursor or sort=top., schema: &commentId {$ref: "#/components/schemas/CommentId"}}
        - *size
        - *cursor
        - *position
      responses: &comments
        "200": {description: The comments., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/CommentList"}}}}
        "304": *unchanged
        default: *error
    post:
      operationId: createComment
      summary: Comment on a post, or reply to a comment. 403 on a locked post, or in reply to someone across a block.
      tags: [comments]
      parameters: [*idempotencyKey]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewComment"}}}}
      responses:
        "201":
          description: The comment. A repeat after it was deleted gets its id alone.
          headers: *writeHeaders
          content: {application/json: {schema: {$ref: "#/components/schemas/CreatedComment"}}}
        default: *error
  /api/v1/comments/{id}:
    parameters: [&comment {$ref: "#/components/parameters/commentId"}]
    get:
      operationId: getComment
      summary: One comment. A missing one, and one under a post that the caller may not see, get the same 404.
      tags: [comments]
      security: *optional
      parameters: [*position]
      responses:
        "200": {description: The comment., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Comment"}}}}
        "304": *unchanged
        default: *error
    patch:
      operationId: editComment
      summary: Change the caller's comment. An absent or null field is left alone.
      tags: [comments]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CommentEdit"}}}}
      responses: *done
    delete: {operationId: deleteComment, summary: "Delete a comment, as its author or the post's.", tags: [comments], responses: *done}
  /api/v1/comments/{id}/replies:
    get:
      operationId: getReplies
      summary: A top-level comment's replies, oldest first.
      tags: [comments]
      security: *optional
      parameters: [*comment, *size, *cursor, *position]
      responses: *comments
  /api/v1/comments/{id}/report:
    post: {operationId: reportComment, summary: "Report a comment, as a post is reported.", tags: [comments], parameters: [*comment], requestBody: *reason, responses: *done}

  /api/v1/counter/knowpost/{id}:
    get:
      operationId: getCounts
      summary: A post's likes and favs.
      tags: [reactions]
      security: *optional
      parameters: [*id, {name: metrics, in: query, description: "Ignored: both counts are always given.", schema: &string {type: string}}, *position]
      responses:
        "200": {description: The counts., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Counts"}}}}
        "304": *unchanged
        default: *error
  /api/v1/action/like:
    post:
      operationId: like
      summary: Like a post or a comment.
      tags: [reactions]
      requestBody: &reaction {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reaction"}}}}
      responses: &liked
        "200": {description: The outcome., headers: *writeHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Liked"}}}}
        default: *error
  /api/v1/action/unlike:
    post: {operationId: unlike, summary: Take a like back., tags: [reactions], requestBody: *reaction, responses: *liked}
  /api/v1/action/fav:
    post:
      operationId: fav
      summary: Add a post to the caller's favourites.
      tags: [reactions]
      requestBody: *reaction
      responses: &faved
        "200": {description: The outcome., headers: *writeHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Faved"}}}}
        default: *error
  /api/v1/action/unfav:
    post: {operationId: unfav, summary: Take a fav back., tags: [reactions], requestBody: *reaction, responses: *faved}
  /api/v1/action/react:
    post:
      operationId: react
      summary: Add a reaction of any kind. It replaces the caller's reaction of a kind in the same group.
      tags: [reactions]
      requestBody: &kindReaction {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/KindReaction"}}}}
      responses: &reacted
        "200": {description: The outcome., headers: *writeHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Reacted"}}}}
        default: *error
  /api/v1/action/unreact:
    post: {operationId: unreact, summary: Take a reaction back., tags: [reactions], requestBody: *kindReaction, responses: *reacted}
  /api/v1/reactions:
    get:
      operationId: getReactionKinds
      summary: The kinds that --reactions gives this site.
      tags: [reactions]
      security: *optional
      responses:
        "200": {description: The kinds., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/ReactionKinds"}}}}
        "304": *unchanged
        default: *error
  /api/v1/knowposts/{id}/likes:
    get:
      operationId: getLikes
      summary: Those who like a post, latest first, for its author and moderators.
      tags: [reactions]
      parameters: [*id, *size, *cursor, *position]
      responses: &profiles
        "200": {description: The profiles., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/ProfileList"}}}}
        "304": *unchanged
        default: *error

  /api/v1/storage/presign:
    post:
      operationId: presign
      summary: Get an address to which an image or a body can be put.
      tags: [uploads]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/UploadRequest"}}}}
      responses:
        "200": {description: The address., headers: *writeHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/UploadTicket"}}}}
        default: *error
  /api/v1/files/{key}:
    parameters: [{name: key, in: path, required: true, schema: *string}]
    put:
      operationId: upload
      summary: Put the bytes to a putUrl, whose query gives access. An image may be 10 MiB, and a body 1 MiB.
      tags: [uploads]
      security: *optional
      requestBody: {content: {"*/*": {}}}
      responses:
        "200":
          description: The bytes are stored.
          headers: {<<: *writeHeaders, ETag: {$ref: "#/components/headers/ETag"}}
        default: *error
    get:
      operationId: getImage
      summary: An uploaded PNG, JPEG, GIF or WebP. That of a post which not everyone may see is 404 without the post's signature.
      tags: [uploads]
      security: *optional
      parameters: [{name: sig, in: query, schema: *string, description: "The signature in a detail's imageQuery."}]
      responses:
        "200": {description: The image., headers: *readHeaders, content: {image/*: {}}}
        "304": *unchanged
        default: *error
  /api/v1/knowposts/{id}/content/confirm:
    post:
      operationId: confirmContent
      summary: Make an upload the post's body.
      tags: [uploads]
      parameters: [*id]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/UploadProof"}}}}
      responses: *done

  /api/v1/auth/me:
    get:
      operationId: getMe
      summary: The caller's role and profile, which is made from the token if they are new.
      tags: [people]
      parameters: [*position]
      responses:
        "200": {description: The caller., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Me"}}}}
        "304": *unchanged
        default: *error
  /api/v1/profile:
    patch:
      operationId: editProfile
      summary: Change the caller's profile. An absent or null field is left alone.
      tags: [people]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ProfileFields"}}}}
      responses: &newProfile
        "200": {description: The profile., headers: *writeHeaders, content: {application/json: {schema: &profile {$ref: "#/components/schemas/Profile"}}}}
        default: *error
  /api/v1/profile/avatar:
    post:
      operationId: setAvatar
      summary: Upload the caller's avatar.
      tags: [people]
      requestBody:
        required: true
        content: {multipart/form-data: {schema: {type: object, required: [file], properties: {file: {type: string, format: binary}}}}}
      responses: *newProfile
  /api/v1/relation/follow:
    post:
      operationId: follow
      summary: Follow a user, or ask to if they have approveFollows. An unknown one is 404, oneself 400, and across a block 403.
      tags: [people]
      parameters: [&toUser {name: toUserId, in: query, required: true, schema: *userId}]
      responses: &changed
        "200": {description: Whether anything changed., headers: *writeHeaders, content: {application/json: {schema: *boolean}}}
        default: *error
  /api/v1/relation/unfollow:
    post: {operationId: unfollow, summary: "Stop following a user, or withdraw the request.", tags: [people], parameters: [*toUser], responses: *changed}
  /api/v1/relation/block:
    post: {operationId: block, summary: "Block a user, which ends follows and requests both ways.", tags: [people], parameters: [*toUser], responses: *changed}
  /api/v1/relation/unblock:
    post: {operationId: unblock, summary: Lift a block., tags: [people], parameters: [*toUser], responses: *changed}
  /api/v1/relation/approve:
    post: {operationId: approveFollower, summary: "Accept a request, or approve a follower, who then reads all the caller's followers posts.", tags: [people], parameters: [*toUser], responses: *changed}
  /api/v1/relation/remove:
    post: {operationId: removeFollower, summary: "Turn a request down, or remove a follower.", tags: [people], parameters: [*toUser], responses: *changed}
  /api/v1/relation/blocks:
    get: {operationId: getBlocks, summary: "Those whom the caller blocks, latest first.", tags: [people], parameters: &listParameters [*size, *cursor, *position], responses: *profiles}
  /api/v1/relation/requests:
    get: {operationId: getFollowRequests, summary: "Those who wait to follow the caller, latest first.", tags: [people], parameters: *listParameters, responses: *profiles}
  /api/v1/relation/status:
    get:
      operationId: getRelation
      summary: The follows, request and block between the caller and a user.
      tags: [people]
      parameters: [*toUser, *position]
      responses:
        "200": {description: The relation., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Relation"}}}}
        "304": *unchanged
        default: *error
  /api/v1/users/{userId}:
    get:
      operationId: getUser
      summary: A user's profile and totals. An unknown, suspended or erased user gets the same 404.
      tags: [people]
      security: *optional
      parameters: [&userInPath {name: userId, in: path, required: true, schema: *userId}, *position]
      responses:
        "200": {description: The user., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        "304": *unchanged
        default: *error
  /api/v1/users/{userId}/export:
    get:
      operationId: exportUser
      summary: A user's own data, for themselves, an admin or a service. An admin's leaves out private posts, drafts and favs.
      tags: [people]
      parameters: [*userInPath, *position]
      responses:
        "200": {description: "JSON Lines, in the records of tierfeed export.", content: {application/x-ndjson: {}}}
        default: *error
  /api/v1/relation/counter:
    get:
      operationId: getUserCounts
      summary: A user's totals.
      tags: [people]
      parameters: [&user {name: userId, in: query, required: true, schema: *userId}, *position]
      responses:
        "200": {description: The totals., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/UserCounts"}}}}
        "304": *unchanged
        default: *error
  /api/v1/relation/following:
    get:
      operationId: getFollowing
      summary: Those whom a user follows, latest first.
      tags: [people]
      parameters: &peopleParameters
        - *user
        - {name: limit, in: query, description: 20 by default; clamped to 1–50., schema: &integer {type: integer}}
        - {name: offset, in: query, description: "It may not skip more than 10,000 profiles.", schema: {type: integer, minimum: 0}}
        - {name: cursor, in: query, description: An answer's Tierfeed-Next-Cursor., schema: {type: string}}
        - *position
      responses: &people
        "200":
          description: The profiles.
          headers:
            <<: *readHeaders
            Tierfeed-Next-Cursor: {description: Absent at the end of the list., schema: {type: string}}
          content: {application/json: {schema: {type: array, items: *profile}}}
        "304": *unchanged
        default: *error
  /api/v1/relation/followers:
    get: {operationId: getFollowers, summary: "A user's followers, latest first.", tags: [people], parameters: *peopleParameters, responses: *people}

  /api/v1/spaces:
    get:
      operationId: getSpaces
      summary: The spaces that the caller may read, oldest first.
      tags: [spaces]
      security: *optional
      parameters: [{name: mine, in: query, description: "Only the caller's own, latest joined first.", schema: *boolean}, *size, *cursor, *position]
      responses:
        "200": {description: The spaces., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/SpaceList"}}}}
        "304": *unchanged
        default: *error
  /api/v1/spaces/{id}:
    parameters: [&space {$ref: "#/components/parameters/spaceId"}]
    get:
      operationId: getSpace
      summary: One space. A missing one, and one that the caller may not read, get the same 404.
      tags: [spaces]
      security: *optional
      parameters: [*position]
      responses:
        "200": {description: The space., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Space"}}}}
        "304": *unchanged
        default: *error
    put:
      operationId: putSpace
      summary: Create or change a space, as an admin. Creating needs read; after that, an absent or null field is left alone.
      tags: [spaces]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/SpaceFields"}}}}
      responses:
        "200": {description: The space., headers: *writeHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Space"}}}}
        default: *error
    delete: {operationId: deleteSpace, summary: "Delete a space that holds no post or draft, as an admin.", tags: [spaces], responses: *done}
  /api/v1/spaces/{id}/members:
    get:
      operationId: getMembers
      summary: A space's members, latest first.
      tags: [spaces]
      security: *optional
      parameters: [*space, *size, *cursor, *position]
      responses:
        "200": {description: The members., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/MemberList"}}}}
        "304": *unchanged
        default: *error
  /api/v1/spaces/{id}/members/{userId}:
    parameters: [*space, *userInPath]
    put:
      operationId: putMember
      summary: Add a member or change their role, as an admin or the space's moderator. Anyone may join a space that anyone may read.
      tags: [spaces]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/MemberFields"}}}}
      responses: *done
    delete: {operationId: removeMember, summary: "Remove a member, as an admin or the space's moderator. Anyone may leave.", tags: [spaces], responses: *done}

  /api/v1/notifications:
    get:
      operationId: getNotifications
      summary: The caller's notifications of the last 90 days, latest first.
      tags: [notifications]
      parameters: *listParameters
      responses:
        "200": {description: The notifications., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/NotificationList"}}}}
        "304": *unchanged
        default: *error
  /api/v1/notifications/unread:
    get:
      operationId: getUnreadCount
      summary: How many of the caller's notifications are unread, up to 100.
      tags: [notifications]
      parameters: [*position]
      responses:
        "200": {description: The count., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Unread"}}}}
        "304": *unchanged
        default: *error
  /api/v1/notifications/read:
    post:
      operationId: readNotifications
      summary: Mark notifications as read. What came after upTo stays unread.
      tags: [notifications]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [upTo], properties: {upTo: {type: string, description: The headCursor of the list that was shown.}}}}}
      responses: *done

  /api/v1/events:
    get:
      operationId: getEvents
      summary: The site's events in commit order, for a service. They are kept for 7 days; an older cursor gets 410.
      tags: [events]
      parameters:
        - {name: after, in: query, description: "An answer's nextCursor, or an event's id. Without it, from the oldest event kept.", schema: *string}
        - {name: size, in: query, description: "100 by default, and at most 1,000.", schema: *integer}
        - {name: wait, in: query, description: "Seconds to wait while there is no event, at most 30.", schema: *integer}
      responses:
        "200":
          description: The events.
          headers: {Tierfeed-Position: {description: "Present if there are events. A read that sends it shows them.", schema: *string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}
        default: *error
  /api/v1/live:
    get:
      operationId: getLive
      summary: A stream of server-sent events about lists, posts and notifications. It carries ids and counts, never text.
      tags: [events]
      security: *optional
      parameters:
        - name: watch
          in: query
          required: true
          description: "feed, tag:T, author:U, space:S or post:ID; with a token also following and notifications."
          schema: {type: array, minItems: 1, maxItems: 100, items: *string}
        - {name: Last-Event-ID, in: header, description: "An event's id. The stream resumes after it, or gives reset.", schema: *string}
      responses:
        "200": {description: The stream. LiveEvents has the data of each event by its name., content: {text/event-stream: {}}}
        default: *error

  /api/v1/admin/posts/{id}/takedown:
    post: {operationId: takeDown, summary: "Hide a post from all but its author and moderators, and close its reports.", tags: [admin], parameters: [*id], requestBody: *reason, responses: *done}
  /api/v1/admin/posts/{id}/restore:
    post: {operationId: restore, summary: "Undo a post's takedown.", tags: [admin], parameters: [*id], requestBody: *reason, responses: *done}
  /api/v1/admin/posts/{id}/dismiss:
    post: {operationId: dismiss, summary: "Close a post's reports.", tags: [admin], parameters: [*id], requestBody: *reason, responses: *done}
  /api/v1/admin/posts/{id}/pin:
    post: {operationId: pinInFeed, summary: "Pin a published public post in its space, or with none in the public feed. Each holds 20.", tags: [admin], parameters: [*id], requestBody: *reason, responses: *done}
  /api/v1/admin/posts/{id}/unpin:
    post: {operationId: unpinInFeed, summary: "Undo a moderator's pin.", tags: [admin], parameters: [*id], requestBody: *reason, responses: *done}
  /api/v1/admin/comments/{id}/takedown:
    post: {operationId: takeDownComment, summary: "Take a comment down, and close its reports.", tags: [admin], parameters: [*comment], requestBody: *reason, responses: *done}
  /api/v1/admin/comments/{id}/restore:
    post: {operationId: restoreComment, summary: "Undo a comment's takedown.", tags: [admin], parameters: [*comment], requestBody: *reason, responses: *done}
  /api/v1/admin/comments/{id}/dismiss:
    post: {operationId: dismissComment, summary: "Close a comment's reports.", tags: [admin], parameters: [*comment], requestBody: *reason, responses: *done}
  /api/v1/admin/reports:
    get:
      operationId: getReports
      summary: Reports, newest first. A space's moderator gets those of their spaces.
      tags: [admin]
      parameters: [{name: status, in: query, description: open by default., schema: &reportStatus {type: string, enum: [open, closed]}}, *size, *page, *cursor, *position]
      responses:
        "200": {description: The reports., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/ReportPage"}}}}
        "304": *unchanged
        default: *error
  /api/v1/admin/reports/{id}:
    get:
      operationId: getReport
      summary: One report, with its copies uncut.
      tags: [admin]
      parameters: [{name: id, in: path, required: true, schema: *string}, *position]
      responses:
        "200": {description: The report., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        "304": *unchanged
        default: *error
  /api/v1/admin/cases:
    get:
      operationId: getCases
      summary: Open reports grouped by what they report, most reporters first. A page ends early once it holds 2 MiB of text.
      tags: [admin]
      parameters: *listParameters
      responses:
        "200": {description: The cases., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/CaseList"}}}}
        "304": *unchanged
        default: *error
  /api/v1/admin/takedowns:
    get:
      operationId: getTakedowns
      summary: The posts and comments that are taken down, latest first.
      tags: [admin]
      parameters: *listParameters
      responses:
        "200": {description: The takedowns., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/TakedownList"}}}}
        "304": *unchanged
        default: *error
  /api/v1/admin/audit:
    get:
      operationId: getAudit
      summary: What moderators and admins did, newest first.
      tags: [admin]
      parameters: [{name: userId, in: query, description: Only acts about this user and their texts., schema: *userId}, *size, *cursor, *position]
      responses:
        "200": {description: The acts., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/AuditList"}}}}
        "304": *unchanged
        default: *error
  /api/v1/admin/users:
    get:
      operationId: getSuspendedUsers
      summary: The suspended users.
      tags: [admin]
      parameters: [{name: suspended, in: query, required: true, schema: {type: boolean, enum: [true]}}, *size, *cursor, *position]
      responses:
        "200": {description: The users., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/AccountList"}}}}
        "304": *unchanged
        default: *error
  /api/v1/admin/users/{userId}:
    parameters: [*userInPath]
    get:
      operationId: getAccount
      summary: A user's profile and totals, even while they are suspended.
      tags: [admin]
      parameters: [*position]
      responses:
        "200": {description: The user., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/AccountDetail"}}}}
        "304": *unchanged
        default: *error
    put:
      operationId: editUser
      summary: Suspend a user or lift that, or as an admin change their profile. Creates an unseen user. An absent or null field is left alone.
      tags: [admin]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/UserFields"}}}}
      responses:
        "200": {description: The user., headers: *writeHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}}
        default: *error
    delete: {operationId: eraseUser, summary: "Erase a user and all that they made, as an admin.", tags: [admin], requestBody: *reason, responses: *done}
  /api/v1/admin/stats:
    get:
      operationId: getStats
      summary: This node's figures, for admins. They work in a database outage.
      tags: [admin]
      responses:
        "200": {description: The figures., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}}
        default: *error

  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics, for an admin's token or a metrics token.
      tags: [operations]
      responses: &plain
        "200": {description: Text., content: *text}
        default: *error
  /debug/pprof/:
    get:
      operationId: listProfiles
      summary: The list of Go profiles, for admins.
      tags: [operations]
      responses: &anyBytes
        "200": {description: What Go's net/http/pprof answers., content: {"*/*": {}}}
        default: *error
  /debug/pprof/{profile}:
    get:
      operationId: getProfile
      summary: A Go profile, for admins.
      tags: [operations]
      parameters: [{name: profile, in: path, required: true, schema: *string}, {name: seconds, in: query, schema: *integer}]
      responses: *anyBytes
  /healthz:
    get: {operationId: getHealth, summary: 200 while the process runs., tags: [operations], security: [], responses: *plain}
  /readyz:
    get: {operationId: getReadiness, summary: 200 while the node can answer reads., tags: [operations], security: [], responses: *plain}
  /openapi.json:
    get:
      operationId: getOpenAPI
      summary: This description.
      tags: [operations]
      security: []
      responses:
        "200": {description: The description., content: {application/json: {schema: {type: object, additionalProperties: true}}}}
        "304": *unchanged
        default: *error

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, bearerFormat: JWT, description: "sub, or the claim that --jwt-user-claim names, is the user's id, and exp is required. tierfeed_role, or the claim that --jwt-role-claim names, may be moderator, admin or service. A bad token is 401 on every API route."}
    actAs: {type: apiKey, in: header, name: Tierfeed-User, description: "With a service's token, the id of the user to act as. The request then has only that user's rights. With any other token, or none, it is 403."}
  parameters:
    id: {name: id, in: path, required: true, schema: *postId}
    commentId: {name: id, in: path, required: true, schema: *commentId}
    spaceId: {name: id, in: path, required: true, schema: *spaceId}
    size: {name: size, in: query, description: 20 by default; clamped to 1–50., schema: *integer}
    page: {name: page, in: query, description: "page × size may not pass 10,000. Give at most one of page, cursor and since.", schema: {type: integer, minimum: 1}}
    cursor: {name: cursor, in: query, description: An answer's nextCursor., schema: *string}
    since: {name: since, in: query, description: "An answer's headCursor, to get the posts that came next after it.", schema: *string}
    position: {name: Tierfeed-Position, in: header, description: The position of a write that the answer must show., schema: *string}
    idempotencyKey: {name: Idempotency-Key, in: header, description: "For 24 hours, a repeat gives the same post or comment, and another body 409.", schema: *string}
  headers:
    ETag: {required: true, schema: *string}
    Source: {required: true, description: The deepest tier that the read needed., schema: {type: string, enum: [memory, redis, sql]}}
    Position: {required: true, description: Opaque. Also set as the cookie tierfeed_position., schema: *string}
  responses:
    Posts: {description: A page of the list., headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/PostPage"}}}}
    Done: {description: The write is durable., headers: *writeHeaders}
    Unchanged: {description: If-None-Match holds the present ETag., headers: *readHeaders}
    Error:
      description: 400, 401, 403, 404, 409, 410, 413, 429, 500 or 503. A write answered 503 is safe to repeat.
      headers: {Retry-After: {description: "Seconds to wait, with 429 and 503.", schema: *integer}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    PostId: {type: string, pattern: "^[0-9]{1,19}$", description: A positive 64-bit number in decimal. Requests may also send it as a JSON number.}
    UserId: {type: string, minLength: 1, maxLength: 128, description: The sub claim of the user's tokens; at most 128 bytes.}
    CommentId: {type: string, pattern: "^[0-9]{1,19}$", description: "As a post's id, but counted apart: a comment and a post may have the same."}
    SpaceId: {type: string, minLength: 1, maxLength: 128, description: Chosen by the application; at most 128 bytes.}
    Role: {type: string, enum: [user, moderator, admin, service]}
    Visibility: {type: string, enum: [public, unlisted, followers, private]}
    Status: {type: string, enum: [draft, published, taken_down]}
    Problem:
      type: object
      required: [code, reason, message]
      properties:
        code: {type: string, enum: [BAD_REQUEST, UNAUTHORIZED, FORBIDDEN, NOT_FOUND, CONFLICT, GONE, TOO_LARGE, RATE_LIMITED, INTERNAL, UNAVAILABLE]}
        reason:
          type: string
          description: Why, for a client to word its own message. Later versions may add reasons; fall back on the code.
          enum:
            - required
            - invalid
            - unknown_field
            - conflicting_fields
            - too_long
            - too_many_bytes
            - too_many
            - too_deep
            - bad_text
            - bad_json
            - bad_request
            - bad_cursor
            - cursor_expired
            - bad_image
            - too_many_pixels
            - images_disabled
            - no_upload
            - upload_mismatch
            - own_id
            - pinned_limit
            - follow_limit
            - block_limit
            - report_limit
            - space_limit
            - quota
            - no_token
            - bad_token
            - token_expired
            - user_erased
            - not_owner
            - role_required
            - suspended
            - blocked
            - locked
            - space_write
            - bad_ticket
            - ticket_expired
            - origin_not_allowed
            - no_post
            - no_comment
            - no_space
            - no_report
            - no_user
            - no_image
            - no_route
            - stale_revision
            - idempotency_key_reused
            - already_uploaded
            - members_space
            - not_empty
            - cursor_gone
            - body_too_large
            - headers_too_large
            - write_limit
            - stream_limit
            - internal
            - overloaded
            - shutting_down
            - database_unavailable
            - image_store_unavailable
            - keys_unavailable
        field: {type: string, description: "The JSON field, parameter or header at fault, if one is."}
        limit: {type: integer, format: int64, description: "The limit that was passed, if one was."}
        message: *string

    Item:
      type: object
      additionalProperties: false
      required: [id, title, description, tags, authorId, authorAvatar, authorNickname, likeCount, favoriteCount, liked, faved, isTop, visible, status, publishTime, custom, coverImage, tagJson, space, commentCount, activityTime, locked]
      properties:
        <<: &shared
          id: *postId
          title: *string
          description: *string
          tags: &strings {type: array, items: *string}
          authorId: *userId
          authorAvatar: &maybeString {type: string, nullable: true}
          authorNickname: *string
          likeCount: &count {type: integer, format: int64, minimum: 0}
          favoriteCount: *count
          liked: *boolean
          faved: *boolean
          isTop: *boolean
          visible: *visibility
          status: {$ref: "#/components/schemas/Status"}
          publishTime: {type: string, format: date-time, nullable: true, description: Null for a draft.}
          custom: &custom {type: object, additionalProperties: true}
          space: *maybeString
          commentCount: *count
          activityTime: {type: string, format: date-time, nullable: true, description: "The latest comment's time, else publishTime. It never goes back. Null for a draft."}
          locked: {type: boolean, description: A locked post takes no new comments.}
          pinned: {type: boolean, description: "Present, and true, only while a moderator has pinned the post."}
          takedownReason: {type: string, description: Present only while the post itself is taken down. The status taken_down without it means that the author is suspended.}
          reactions: &reactions {type: object, additionalProperties: *count, description: "With --reactions, the count of like and of each kind in the flag."}
          myReactions: &myReactions {type: array, items: *string, description: "With --reactions, those of the kinds that the caller gave."}
        coverImage: *maybeString
        tagJson: &tagJson {type: string, nullable: true, description: "The user's tags, as a string that holds a JSON array."}
    Detail:
      type: object
      additionalProperties: false
      required: [id, title, description, tags, authorId, authorAvatar, authorNickname, likeCount, favoriteCount, liked, faved, isTop, visible, status, publishTime, custom, contentUrl, images, imageQuery, authorTagJson, type, revision, editTime, space, commentCount, activityTime, locked]
      properties: &detailFields
        <<: *shared
        contentUrl: {type: string, description: Gives the Markdown with no token. For a restricted post it is signed and expires within minutes.}
        images: *strings
        imageQuery: {type: string, description: "Empty, or the query to put after a ? on the address of each of this post's uploads in its body. It lasts 5 to 10 minutes."}
        authorTagJson: *tagJson
        type: {type: string, enum: [image_text]}
        revision: {type: integer, format: int64, minimum: 1, description: Rises by one with every change to the post. Send it to edit or publish only this version.}
        editTime: {type: string, format: date-time, nullable: true, description: Null if the post was never edited.}
    CreatedPost:
      type: object
      description: Every field of a Detail, or only the id when a create is repeated after its post was deleted.
      additionalProperties: false
      required: [id]
      properties: *detailFields
    PostPage:
      type: object
      required: [items, page, size, hasMore, nextCursor, headCursor]
      properties:
        items: &items {type: array, items: {$ref: "#/components/schemas/Item"}}
        <<: &paging
          page: {type: integer, description: 0 when asked for by cursor or since.}
          size: *integer
          hasMore: *boolean
          nextCursor: &nextCursor {type: string, nullable: true, description: Null exactly at the end.}
        headCursor: {type: string, nullable: true, description: For since. Null with sort.}
    Batch: {type: object, required: [items], properties: {items: *items}}
    Draft: {type: object, additionalProperties: false, required: [id], properties: {id: *postId}}
    PostFields:
      type: object
      additionalProperties: false
      properties: &postFields
        title: {type: string, nullable: true, maxLength: 256}
        description: {type: string, nullable: true, maxLength: 500}
        content: {type: string, nullable: true, description: Markdown of at most 1 MiB.}
        tags: {type: array, nullable: true, maxItems: 20, items: {type: string, minLength: 1, maxLength: 64}}
        imgUrls: {type: array, nullable: true, maxItems: 20, items: {type: string, maxLength: 2048}, description: http(s) or root-relative URLs.}
        visible: {type: string, nullable: true, pattern: "^(public|unlisted|followers|private)$"}
        isTop: &maybeBoolean {type: boolean, nullable: true}
        custom: &customField {type: object, additionalProperties: true, nullable: true, description: Any object of at most 8 KiB and 16 levels.}
        space: {type: string, nullable: true, maxLength: 128, description: "A space's id, or empty for none."}
        mentions: &mentions {type: array, nullable: true, maxItems: 20, items: *string, description: The ids of users to notify. Unknown ones are ignored. Never given back.}
        locked: *maybeBoolean
        tagId: {nullable: true, description: Accepted and dropped.}
    PostEdit:
      type: object
      additionalProperties: false
      properties: {<<: *postFields, revision: *revision}
    NewPost:
      type: object
      additionalProperties: false
      properties: {<<: *postFields, draft: *maybeBoolean}

    Comment:
      type: object
      description: A hidden or deleted comment has no text or author.
      additionalProperties: false
      required: [id, postId, rootId, replyTo, content, authorId, authorNickname, authorAvatar, likeCount, liked, replyCount, replies, createTime, editTime, status, custom]
      properties: &commentProperties
        id: *commentId
        postId: *postId
        rootId: {type: string, nullable: true, description: The id of the top-level comment that a reply is under.}
        replyTo: {type: string, nullable: true, description: The id of the comment that a reply answers.}
        content: {type: string, description: Markdown.}
        authorId: *maybeString
        authorNickname: *maybeString
        authorAvatar: *maybeString
        likeCount: *count
        liked: *boolean
        replyCount: *count
        replies: {type: array, maxItems: 3, items: {$ref: "#/components/schemas/Comment"}, description: A top-level comment's first replies.}
        createTime: &time {type: string, format: date-time}
        editTime: {type: string, format: date-time, nullable: true, description: Null if the comment was never edited.}
        status:
          type: string
          enum: [published, hidden, deleted]
          description: hidden while its author is blocked, suspended or being erased. A deleted or taken-down comment is deleted, and is listed only while it has replies.
        custom: *custom
        takedownReason: {type: string, description: "Present only when its author or a moderator reads a taken-down comment by id."}
        reactions: *reactions
        myReactions: *myReactions
    CreatedComment:
      type: object
      description: Every field of a Comment, or only the id when a create is repeated after its comment was deleted.
      additionalProperties: false
      required: [id]
      properties: *commentProperties
    CommentList: {type: object, required: [items, nextCursor], properties: {items: {type: array, items: {$ref: "#/components/schemas/Comment"}}, nextCursor: *nextCursor}}
    NewComment:
      type: object
      additionalProperties: false
      required: [content]
      properties:
        content: {type: string, maxLength: 30000, description: Markdown.}
        replyTo: {type: string, nullable: true, description: The id of a published comment of the same post.}
        mentions: *mentions
        custom: *customField
    CommentEdit:
      type: object
      additionalProperties: false
      properties: {content: {type: string, nullable: true, maxLength: 30000}, mentions: *mentions, custom: *customField}

    Reaction:
      type: object
      required: [entityType, entityId]
      properties: &entity
        entityType: &entityType {$ref: "#/components/schemas/EntityType"}
        entityId: {type: string, pattern: "^[0-9]{1,19}$", description: The post's or comment's id. Requests may also send it as a JSON number.}
    KindReaction:
      type: object
      required: [entityType, entityId, kind]
      properties: {<<: *entity, kind: {type: string, description: "like, fav or a kind in --reactions."}}
    EntityType: {type: string, enum: [knowpost, comment], description: A comment can't be faved.}
    ReactionKinds:
      type: object
      required: [groups]
      properties: {groups: {type: array, items: *strings, description: The kinds in one group exclude one another. Empty without the flag.}}
    Reacted: {type: object, required: [changed, reacted], properties: {changed: *boolean, reacted: *boolean}}
    Liked: {type: object, required: [changed, liked], properties: {changed: *boolean, liked: *boolean}}
    Faved: {type: object, required: [changed, faved], properties: {changed: *boolean, faved: *boolean}}
    Counts:
      type: object
      required: [entityType, entityId, counts]
      properties:
        entityType: *entityType
        entityId: *postId
        counts: {type: object, required: [like, fav], properties: {like: *count, fav: *count}}

    UploadRequest:
      type: object
      required: [scene, postId]
      properties:
        scene: {type: string, enum: [knowpost_content, knowpost_image]}
        postId: *postId
        contentType: *string
        ext: {type: string, description: Ignored. An image is judged by its bytes.}
    UploadTicket:
      type: object
      required: [objectKey, putUrl, headers, expiresIn]
      properties:
        objectKey: *string
        putUrl: {type: string, description: "Without its query, this is an image's plain address."}
        headers: {type: object, additionalProperties: *string, description: To send with the PUT.}
        expiresIn: {type: integer, description: Seconds.}
    UploadProof:
      type: object
      required: [objectKey, etag, size, sha256]
      properties:
        objectKey: *string
        etag: {type: string, description: "The PUT's ETag, quoted or not."}
        size: *count
        sha256: {type: string, description: In hex.}

    Profile:
      type: object
      additionalProperties: false
      required: [id, nickname, avatar, bio, tagJson, approveFollows]
      properties: &profileProperties
        id: *userId
        nickname: *string
        avatar: *maybeString
        bio: *string
        tagJson: *tagJson
        approveFollows: {type: boolean, description: "While it is set, a follow is a request."}
    ProfileList: {type: object, required: [items, nextCursor], properties: {items: {type: array, items: *profile}, nextCursor: *nextCursor}}
    Me:
      type: object
      additionalProperties: false
      required: [id, nickname, avatar, bio, tagJson, approveFollows, role]
      properties: {<<: *profileProperties, role: {$ref: "#/components/schemas/Role"}}
    ProfileFields:
      type: object
      properties: &profileFields
        nickname: {type: string, nullable: true, maxLength: 64}
        avatar: {type: string, nullable: true, maxLength: 2048, description: Empty for none.}
        bio: {type: string, nullable: true, maxLength: 512}
        tagJson: *tagJson
        approveFollows: *maybeBoolean
    Relation:
      type: object
      required: [following, followedBy, mutual, requested, blocking, approved]
      properties:
        following: *boolean
        followedBy: *boolean
        mutual: *boolean
        requested: {type: boolean, description: The caller has asked to follow the user.}
        blocking: {type: boolean, description: The caller blocks the user.}
        approved: {type: boolean, description: "The user follows the caller, who has approved them."}
    UserCounts:
      type: object
      description: posts counts public posts, and likedPosts and favedPosts the reactions that they received.
      required: [followings, followers, posts, likedPosts, favedPosts]
      properties: &userCounts {followings: *count, followers: *count, posts: *count, likedPosts: *count, favedPosts: *count}
    User:
      type: object
      additionalProperties: false
      required: [id, nickname, avatar, bio, tagJson, followings, followers, posts, likedPosts, favedPosts, approveFollows]
      properties: {<<: [*profileProperties, *userCounts]}

    Space:
      type: object
      additionalProperties: false
      required: [id, name, description, read, write, memberCount, postCount, myRole, custom]
      properties:
        id: *spaceId
        name: *string
        description: *string
        read: {type: string, enum: [anyone, members]}
        write: {type: string, enum: [anyone, members, moderators], description: Who may post. Whoever may read may comment.}
        memberCount: *count
        postCount: {type: integer, format: int64, minimum: 0, description: Its published public posts that are not taken down.}
        myRole: {type: string, nullable: true, enum: [member, moderator, null]}
        custom: *custom
    SpaceList: {type: object, required: [items, nextCursor], properties: {items: {type: array, items: {$ref: "#/components/schemas/Space"}}, nextCursor: *nextCursor}}
    SpaceFields:
      type: object
      additionalProperties: false
      properties:
        name: {type: string, nullable: true, maxLength: 64, description: The id by default.}
        description: {type: string, nullable: true, maxLength: 500}
        read: {type: string, nullable: true, enum: [anyone, members, null]}
        write: {type: string, nullable: true, enum: [anyone, members, moderators, null], description: The same as read by default.}
        custom: *customField
    Member:
      type: object
      additionalProperties: false
      required: [id, nickname, avatar, bio, tagJson, approveFollows, role]
      properties: {<<: *profileProperties, role: {type: string, enum: [member, moderator]}}
    MemberList: {type: object, required: [items, nextCursor], properties: {items: {type: array, items: {$ref: "#/components/schemas/Member"}}, nextCursor: *nextCursor}}
    MemberFields:
      type: object
      properties: {role: {type: string, nullable: true, enum: [member, moderator, null], description: "If absent, a member keeps their role, and a new one gets member."}}

    Notification:
      type: object
      description: Reactions to one thing are one notification, as are a day's follows.
      additionalProperties: false
      required: [id, kind, postId, commentId, title, excerpt, actors, actorCount, time, unread]
      properties:
        id: *string
        kind: {type: string, enum: [comment, reply, mention, reaction, follow, follow_request, takedown]}
        postId: *maybeString
        commentId: *maybeString
        title: {type: string, description: "The post's, or empty."}
        excerpt: {type: string, description: "The first 140 characters of the comment, or of the post's description. For a takedown, its reason."}
        actors: {type: array, maxItems: 3, items: *profile, description: The latest. Empty for a takedown.}
        actorCount: *count
        time: *time
        unread: *boolean
    NotificationList:
      type: object
      required: [items, nextCursor, headCursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Notification"}}
        nextCursor: *nextCursor
        headCursor: {type: string, description: For notifications/read.}
    Unread: {type: object, required: [count], properties: {count: {type: integer, minimum: 0, maximum: 100}}}

    Event:
      type: object
      description: One committed change. It has those of the ids that apply, and never any text.
      additionalProperties: false
      required: [id, type, time, actorId]
      properties:
        id: *string
        type:
          type: string
          description: Later versions may add types.
          enum:
            - post.created
            - post.published
            - post.updated
            - post.deleted
            - post.taken_down
            - post.restored
            - comment.created
            - comment.updated
            - comment.deleted
            - comment.taken_down
            - comment.restored
            - reaction.created
            - reaction.deleted
            - follow.requested
            - follow.created
            - follow.updated
            - follow.deleted
            - block.created
            - block.deleted
            - user.created
            - user.updated
            - user.deleted
            - user.taken_down
            - user.restored
            - member.created
            - member.updated
            - member.deleted
            - space.created
            - space.updated
            - space.deleted
            - report.created
            - report.updated
            - site.imported
        time: *time
        actorId: *maybeString
        postId: *postId
        commentId: *commentId
        authorId: {type: string, description: The author of the post or comment; the follower in a follow.}
        userId: {type: string, description: The user whom the act was about.}
        spaceId: *spaceId
        kind: {type: string, description: A reaction's kind.}
    EventList:
      type: object
      required: [items, nextCursor]
      properties:
        items: &events {type: array, items: {$ref: "#/components/schemas/Event"}}
        nextCursor: {type: string, description: "For after. Never null, since more events may come."}
    WebhookDelivery:
      type: object
      description: What the server posts to each --webhook, signed as standardwebhooks.com specifies. It holds up to 100 events.
      required: [type, timestamp, data]
      properties: {type: {type: string, enum: [events]}, timestamp: *time, data: *events}
    LiveEvents:
      type: object
      description: The data of a live stream's events, by their names.
      required: [post, changed, removed, counts, comment, unread, reset]
      properties:
        post: {description: A post entered a watched list., <<: &aboutPost {type: object, required: [id], properties: {id: *postId}}}
        changed: {description: A watched post was edited., <<: *aboutPost}
        removed: {description: A watched post can no longer be seen., <<: *aboutPost}
        counts:
          type: object
          description: A watched post's counts, at most once a second.
          required: [id, likeCount, favoriteCount, commentCount]
          properties: {id: *postId, likeCount: *count, favoriteCount: *count, commentCount: *count}
        comment: {description: A watched post got a comment., type: object, required: [id, postId], properties: {id: *commentId, postId: *postId}}
        unread: {$ref: "#/components/schemas/Unread"}
        reset: {description: Something may have been missed. Read again., type: object}

    Reason: {type: object, properties: {reason: &reasonField {type: string, nullable: true, maxLength: 500}}}
    Text:
      type: object
      description: A post's or comment's text. A comment's title and description are empty.
      additionalProperties: false
      required: &textFields [title, description, content, truncated]
      properties: &textProperties
        title: *string
        description: *string
        content: *string
        truncated: {type: boolean, description: "In a list, content is cut to 64 KiB."}
    Report:
      type: object
      additionalProperties: false
      required: [postId, userId, reason, time, id, commentId, authorId, status, copy, laterCopy]
      properties:
        id: *string
        postId: *postId
        commentId: *maybeString
        authorId: *userId
        userId: {type: string, nullable: true, description: The reporter. Null for a space's moderator.}
        reason: {type: string, description: "Each reason that the reporter gave, on a line of its own."}
        time: *time
        status: *reportStatus
        copy: {$ref: "#/components/schemas/Text"}
        laterCopy:
          description: The text at the latest report by this user, if it had changed since the first.
          <<: &maybeText {type: object, nullable: true, additionalProperties: false, required: *textFields, properties: *textProperties}
    ReportPage:
      type: object
      required: [items, page, size, hasMore, nextCursor]
      properties: {<<: *paging, items: {type: array, items: {$ref: "#/components/schemas/Report"}}}
    Case:
      type: object
      additionalProperties: false
      required: [postId, commentId, space, author, authorSuspended, status, takedownReason, current, openCount, reports]
      properties:
        <<: &subject
          postId: *postId
          commentId: *maybeString
          space: *maybeString
          author: *profile
          authorSuspended: *boolean
          status: {type: string, enum: [published, taken_down, private, deleted], description: "taken_down is its own takedown, not its author's suspension."}
          takedownReason: {type: string, nullable: true, description: Null unless it is taken down.}
          current: {description: "The text as it is now. Null if it is private, a draft or deleted.", <<: *maybeText}
        openCount: *count
        reports: {type: array, maxItems: 5, items: {$ref: "#/components/schemas/Report"}, description: The latest open ones.}
    CaseList:
      type: object
      required: [items, nextCursor, openCount]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Case"}}
        nextCursor: *nextCursor
        openCount: {type: integer, format: int64, minimum: 0, description: The number of open cases.}
    Takedown:
      type: object
      additionalProperties: false
      required: [postId, commentId, space, author, authorSuspended, status, takedownReason, current, time]
      properties: {<<: *subject, time: *time}
    TakedownList: {type: object, required: [items, nextCursor], properties: {items: {type: array, items: {$ref: "#/components/schemas/Takedown"}}, nextCursor: *nextCursor}}
    AuditEntry:
      type: object
      description: An erased user's id is null.
      additionalProperties: false
      required: [id, time, actorId, action, userId, userHash, postId, commentId, space, reason]
      properties:
        id: *string
        time: *time
        actorId: *maybeString
        action: {type: string, enum: [takedown, restore, dismiss, pin, unpin, edit, suspend, lift, edit_user, erase, put_space, delete_space, put_member, remove_member]}
        userId: *maybeString
        userHash: {type: string, nullable: true, description: Set on acts about an erased id.}
        postId: *maybeString
        commentId: *maybeString
        space: *maybeString
        reason: *string
    AuditList: {type: object, required: [items, nextCursor], properties: {items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}, nextCursor: *nextCursor}}
    Account:
      type: object
      additionalProperties: false
      required: [id, nickname, avatar, bio, tagJson, approveFollows, suspended]
      properties: {<<: *profileProperties, suspended: *boolean}
    AccountList: {type: object, required: [items, nextCursor], properties: {items: {type: array, items: {$ref: "#/components/schemas/Account"}}, nextCursor: *nextCursor}}
    AccountDetail:
      type: object
      additionalProperties: false
      required: [id, nickname, avatar, bio, tagJson, approveFollows, suspended, followings, followers, posts, likedPosts, favedPosts]
      properties: {<<: [*profileProperties, *userCounts], suspended: *boolean}
    UserFields:
      type: object
      additionalProperties: false
      properties: {<<: *profileFields, suspended: *maybeBoolean, reason: *reasonField}

    Stats:
      type: object
      description: Counters run from the node's start.
      additionalProperties: false
      required: [time, uptimeSeconds, demo, requests, errors, latency, hits, loads, loadsSaved, loadsShed, cache, hotKeys, log, redis, database, webhooks, live]
      properties:
        time: *time
        uptimeSeconds: &number {type: number, format: double}
        demo: *boolean
        requests: *count
        errors: *count
        latency:
          type: array
          description: How many requests took at most le seconds.
          items: {type: object, required: [le, count], properties: {le: *number, count: *count}}
        hits: {type: object, required: [memory, redis, sql], properties: {memory: *count, redis: *count, sql: *count}}
        loads: *count
        loadsSaved: *count
        loadsShed: *count
        cache: {type: object, required: [bytes, budget, entries], properties: {bytes: *count, budget: *count, entries: *count}}
        hotKeys:
          type: array
          items: {type: object, required: [key, hits, level, ttlSeconds], properties: {key: *string, hits: *count, level: *integer, ttlSeconds: *number}}
        log: {type: object, required: [position, lagMillis], properties: {position: *count, lagMillis: *number}}
        redis: {type: string, enum: [none, up, down]}
        database: {type: string, enum: [up, down]}
        webhooks:
          type: array
          items:
            type: object
            required: [endpoint, backlog, backlogSeconds, lastError]
            properties:
              endpoint: *string
              backlog: {type: integer, description: "The events that wait, counted up to 10,000."}
              backlogSeconds: *number
              lastError: {type: string, description: Empty if the last delivery succeeded.}
        live:
          type: object
          required: [streams, bytes, sent, refused, behind]
          properties: {streams: *count, bytes: *count, sent: *count, refused: *count, behind: *count}
