<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE TEXT SYSTEM "../Archive.dtd">
<TEXT id="story" xml:lang="mdw">
  <HEADER><TITLE>Children</TITLE><SOUNDFILE href="story.wav"/></HEADER>
  <S who="A">
    <FORM kindOf="ortho">Bana bo</FORM>
    <FORM kindOf="phono">ba˥na˩ <FOREIGN>bo˩</FOREIGN></FORM>
    <TRANSL xml:lang="fr">Ces enfants</TRANSL>
    <AUDIO start="1" end="2.5"/>
    <W><FORM kindOf="phono">ba˥na˩</FORM><TRANSL xml:lang="fr">enfants</TRANSL><AUDIO start="1" end="1.5"/></W>
  </S>
  <S who="A">
    <W><M><FORM>mo˩</FORM></M><M><FORM>ro˩</FORM></M></W>
    <W><FORM>wo˥</FORM></W>
  </S>
</TEXT>
