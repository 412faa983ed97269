extends Node
## Calls the function that a test names in job.json, and writes its result to result.json.

var _view := SubViewport.new()


func _ready() -> void:
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	_view.transparent_bg = true
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_view.canvas_item_default_texture_filter = Viewport.DEFAULT_CANVAS_ITEM_TEXTURE_FILTER_NEAREST
	_view.size = Vector2i(job.get("width", 64), job.get("height", 64))
	add_child(_view)
	var result: Variant = await call(job.task, job)
	FileAccess.open("res://result.json", FileAccess.WRITE).store_string(JSON.stringify(result))
	get_tree().quit()


## Puts the centre of each item's texture at its place. With `light`, a light shines from there.
func draw_items(job: Dictionary) -> String:
	for item: Dictionary in job.items:
		var sprite := _add_sprite(item.path, Vector2(item.x, item.y))
		sprite.scale *= job.get("zoom", 1.0)
		sprite.flip_h = job.get("flip", false)
		sprite.flip_v = sprite.flip_h
		if job.get("premultiplied", false):
			var material := CanvasItemMaterial.new()
			material.blend_mode = CanvasItemMaterial.BLEND_MODE_PREMULT_ALPHA
			sprite.material = material
	if job.has("light"):
		_add_light(Vector2(job.light[0], job.light[1]))
	return await _snapshot()


## Draws each board alone, with the corner of each item at its place. The board's lines dress them.
func draw_boards(job: Dictionary) -> Array[String]:
	var pictures: Array[String] = []
	for board: Dictionary in job.boards:
		var script := _compile("static func dress(sprite: Sprite2D) -> void:", board.lines)
		for item: Dictionary in board.items:
			var sprite := _add_sprite(item.path, Vector2(item.x, item.y))
			sprite.centered = false
			sprite.scale *= item.zoom
			script.call("dress", sprite)
		pictures.append(await _snapshot())
		for sprite: Node in _view.get_children():
			sprite.free()
	return pictures


## Runs the manual's lines on two nodes, and gives the picture after each tick.
func film(job: Dictionary) -> Array[String]:
	var scene := Node2D.new()
	var nodes: Array[Node2D] = [Sprite2D.new(), AnimatedSprite2D.new()]
	for at: int in nodes.size():
		nodes[at].name = nodes[at].get_class()
		nodes[at].position = Vector2(job.items[at].x, job.items[at].y)
		nodes[at].scale *= job.zoom
		scene.add_child(nodes[at])
	scene.set_script(_compile("extends Node2D\nfunc _ready() -> void:", job.lines))
	_view.add_child(scene)
	var pictures: Array[String] = []
	for tick: int in int(job.ticks):
		pictures.append(await _snapshot())
	return pictures


## Gives a body its shapes by the manual's lines, and says which of the points are inside it.
func probe(job: Dictionary) -> Array[bool]:
	var sprite := _add_sprite(job.path, Vector2(job.x, job.y))
	sprite.scale *= job.zoom
	var body := StaticBody2D.new()
	_view.add_child(body)
	sprite.reparent(body)
	var head := "static func dress(body: Node2D, sprite: Sprite2D) -> void:"
	_compile(head, job.lines).call("dress", body, sprite)
	await get_tree().physics_frame
	await get_tree().physics_frame
	var hits: Array[bool] = []
	var query := PhysicsPointQueryParameters2D.new()
	for point: Array in job.points:
		query.position = Vector2(point[0], point[1])
		hits.append(not body.get_world_2d().direct_space_state.intersect_point(query).is_empty())
	return hits


## The metadata of each resource, or the animations of a SpriteFrames.
func describe(job: Dictionary) -> Array[Dictionary]:
	var all: Array[Dictionary] = []
	for path: String in job.paths:
		var resource := load(path)
		var found := {}
		for key: StringName in resource.get_meta_list():
			found[key] = resource.get_meta(key)
		all.append(_animations_of(resource) if resource is SpriteFrames else found)
	return all


func _animations_of(frames: SpriteFrames) -> Dictionary:
	var found := {}
	for key: String in frames.get_animation_names():
		var paths: Array[String] = []
		for at: int in frames.get_frame_count(key):
			paths.append(frames.get_frame_texture(key, at).resource_path)
		var speed := frames.get_animation_speed(key)
		found[key] = {"paths": paths, "speed": speed, "loop": frames.get_animation_loop(key)}
	return found


func _add_sprite(path: String, centre: Vector2) -> Sprite2D:
	var sprite := Sprite2D.new()
	sprite.texture = load(path)
	sprite.position = centre
	_view.add_child(sprite)
	return sprite


func _add_light(place: Vector2) -> void:
	var darkness := CanvasModulate.new()
	darkness.color = Color.BLACK
	_view.add_child(darkness)
	var glow := Image.create(512, 512, false, Image.FORMAT_RGBA8)
	glow.fill(Color.WHITE)
	var light := PointLight2D.new()
	light.texture = ImageTexture.create_from_image(glow)
	light.position = place
	light.height = 10
	_view.add_child(light)


func _compile(head: String, lines: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = head + "\n" + lines.indent("\t")
	script.reload()
	return script


## Premultiplied RGBA, in base64.
func _snapshot() -> String:
	await RenderingServer.frame_post_draw
	return Marshalls.raw_to_base64(_view.get_texture().get_image().get_data())
