from tests.vendors.script import Hold, OurTool, Read, Say, Shell


def relay(action, **arguments):
    return OurTool("relay_tool", {"action": action, **arguments})


def test_claude_has_deepseek_review_a_file_and_reads_the_answer(stage):
    chat, path = stage.new_chat(mode="autopilot"), stage.file("def add(a, b): return a - b\n")
    review = stage.cue(Read(path.name), Say("It subtracts."))
    message = chat.send(
        stage.cue(relay("start", provider="deepseek", prompt=review), relay("wait"), Say("Reviewed."))
    )
    card = chat.card()
    assert card["card"]["tool"]["detail"] == review
    assert not any(seen.key == stage.home.rigs["deepseek"].key for seen in stage.script.heard(review))
    chat.answer(card, "allow")

    assert chat.reply(chat.ended(message)) == "Reviewed."
    assert stage.script.heard("return a - b")[-1].key == stage.home.rigs["deepseek"].key
    assert stage.script.heard("It subtracts.")[-1].key == stage.rig.key


def test_a_relayed_turn_runs_in_the_lower_mode_and_expands_nothing(stage):
    target, chat = stage.new_chat(mode="autopilot"), stage.new_chat(mode="plan")
    outside = stage.home.user / "diary.txt"
    outside.write_text("dear diary")
    prompt = f"{stage.cue(Shell('touch relayed'), Say('Could not.'))} @{outside}"
    message = chat.send(
        stage.cue(relay("prompt", conversation=target.id, prompt=prompt), relay("wait"), Say("Done."))
    )
    chat.answer(chat.card(), "allow")
    chat.ended(message)
    target.until(lambda: target.reply() == "Could not.")
    assert (target.turns[-1]["mode"], target.conversation["mode"]) == ("plan", "autopilot")
    assert not (stage.folder / "relayed").exists()
    assert not stage.script.heard("dear diary")

    target.run(stage.cue(Shell("touch own"), Say("Done.")))
    assert (stage.folder / "own").exists()


def test_the_loop_guard_asks_again_after_ten_prompts(stage):
    target, chat = stage.new_chat(), stage.new_chat(mode="autopilot")
    prompts = [relay("prompt", conversation=target.id, prompt="Again.")] * 11
    message = chat.send(stage.cue(*prompts, Say("Done.")))
    chat.answer(chat.card(), "always")
    card = chat.card()
    target.until(lambda: len(target.items("user")) == 10)
    chat.answer(card, "deny")
    chat.ended(message)
    assert len(target.items("user")) == 10


def test_another_folders_conversation_is_out_of_reach(stage, tmp_path):
    elsewhere, chat = stage.new_chat(folder=str(tmp_path)), stage.chat()
    elsewhere.run(stage.cue(Say("A private matter.")))
    cue = stage.cue(relay("list"), relay("read", conversation=elsewhere.id), Say("Done."))
    chat.run(cue)
    assert "A private matter." not in stage.script.heard(cue)[-1].text
    assert elsewhere.id not in chat.items("tool")[0]["text"]
    assert "another conversation in this folder" in chat.items("tool")[1]["text"]


def test_wait_does_not_pass_off_an_old_reply_while_the_prompt_is_held(stage):
    target, chat, hold = stage.new_chat(), stage.chat(), Hold()
    message = target.send(stage.cue(Say("An old reply."), hold))
    target.send("Held.", delivery="queue")
    target.until(target.reply)
    target.request("oar/turn/stop")
    target.ended(message)
    message = chat.send(stage.cue(relay("prompt", conversation=target.id, prompt="New."), relay("wait")))
    chat.answer(chat.card(), "allow")
    chat.ended(message)
    assert "until the user resumes" in chat.items("tool")[-1]["text"]
