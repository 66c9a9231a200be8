"""Approvals, questions and the plan board."""

from tests.vendors.script import Ask, Hold, Plan, Say, Shell, Write


def test_a_card_takes_neither_focus_nor_keys(nvim, script, folder):
    hold = Hold()
    nvim.send(script.on("Make a folder", hold, Shell("mkdir made"), Say("As you wish.")))
    nvim.type("1 ")
    hold.release()
    nvim.sees("[Allow]")
    nvim.type("y\n")
    assert (nvim.filetype, nvim.draft) == ("oar-composer", "1 y\n")
    nvim.keys("<Esc>ggdG<C-w>k")
    nvim.type("1 y y\n")
    nvim.sees("Waiting for you")

    nvim.press("[Deny, and say why]")
    nvim.enter("Reason", "not in this folder")
    nvim.sees("As you wish.")
    assert script.heard("not in this folder")
    assert not (folder / "made").exists()


def test_always_allow_makes_a_rule_that_can_be_removed(nvim, script):
    nvim.send(script.on("Touch twice", Shell("touch one"), Shell("touch one"), Say("Touched.")))
    nvim.sees("[Allow]")
    nvim.command("Oar answer always")
    nvim.sees("Touched.")
    nvim.command("Oar rules")
    nvim.sees("[Remove] ", "touch")
    nvim.shot("rules")
    nvim.keys("<CR>")
    nvim.sees("No rules.")


def test_questions_take_several_choices_and_free_text(nvim, script):
    several = Ask("Which fruit?", ["Plum", "Pear", "Fig"], multiple=True)
    nvim.send(script.on("Ask me", several, Ask("Ripe?", ["Very", "Barely"]), Ask("More?", ["A", "B"])))
    nvim.sees("Select several")
    nvim.keys("<Esc>ga<CR>")
    nvim.sees("[x] Plum")
    nvim.keys("<Tab><Tab><CR><Tab><CR>")
    nvim.enter(": ", "Quince")
    nvim.sees("[x] Fig", "[x] Quince")
    nvim.shot("question")
    nvim.press("[Submit]")
    nvim.sees("( ) Barely")
    assert script.heard("Plum, Fig, Quince")
    nvim.press("( ) Barely")
    nvim.sees("More?", "( ) B")
    nvim.press("[Decline]")
    nvim.idle()
    nvim.shot("answered")
    assert "→" in nvim.transcript.split("Barely")[0]


def test_an_expired_card_keeps_what_was_filled_in(nvim, script):
    nvim.send(script.on("Ask and vanish", Ask("Which tree?", ["Oak", "Ash"], multiple=True)))
    nvim.press("[ ] Ash")
    nvim.sees("[x] Ash")
    nvim.keys("<C-c>")
    nvim.sees("Which tree? Ash", "■ Stopped")
    nvim.shot("expired")
    nvim.press("[Send as a message]")
    nvim.until(lambda: script.heard("Which tree? Ash"))


def test_the_plan_board_is_edited_revised_and_implemented(nvim, script, folder):
    nvim.keys("<Esc>gm")
    nvim.choose("Plan")
    nvim.until(lambda: nvim.conversation["mode"] == "plan")
    script.on("3. Add a note", Plan("# Second draft\n\nWrite `note.txt`."))
    nvim.send(script.on("Plan the work", Plan("# First draft\n\n1. Read the code\n2. Mend it")))
    nvim.sees("Plan ready for review", "[Revise]")
    nvim.shot("plan")
    nvim.press("[Edit the plan]")
    nvim.until(lambda: nvim.filetype == "oar-plan")
    nvim.keys("Go3. Add a note<Esc>q")
    nvim.command("Oar plan")
    nvim.sees("3. Add a note")
    nvim.shot("board")
    nvim.keys(":w<CR>")
    nvim.sees("Second draft", "[Revise]")
    nvim.until(lambda: nvim.filetype != "oar-plan", "the board to close")

    script.on("Then say ready", Write("note.txt", "plums"), Say("Implemented."))
    nvim.command("Oar plan")
    nvim.until(lambda: nvim.filetype == "oar-plan")
    nvim.keys("GoThen say ready<Esc><CR>")
    nvim.choose("Implement in autopilot")
    nvim.sees("Implemented.")
    assert nvim.conversation["mode"] == "autopilot"
    assert (folder / "note.txt").read_text() == "plums"
